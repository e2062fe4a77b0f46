if(NOT TARGET contactnet_cuda)
  return()
endif()
find_package(CUDAToolkit REQUIRED QUIET)
add_subdirectory(double)

add_executable(planted_faults planted_faults.cu)
compile_for_gpu_double(planted_faults)
set_target_properties(planted_faults PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gpu_double)

add_dependencies(test_gpu gpu_double planted_faults)

# Every case that uses a GPU, again on the double.
foreach(folder IN ITEMS kernels layers data models train gpu)
  add_test(NAME ${folder}_on_double COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emulate
    --build ${PROJECT_BINARY_DIR} $<TARGET_FILE:test_${folder}> [device],[double])
  set_tests_properties(${folder}_on_double PROPERTIES ENVIRONMENT "${suppressions}")
endforeach()
