get_property(mpiexec GLOBAL PROPERTY CONTACTNET_MPIEXEC)
set_source_files_properties(commands_test.cpp TARGET_DIRECTORY test_gpu PROPERTIES
  COMPILE_DEFINITIONS "CONTACTNET_MPIEXEC=\"${mpiexec}\"")
if(NOT TARGET contactnet_cuda)
  return()
endif()
find_package(CUDAToolkit REQUIRED QUIET)
add_subdirectory(double)

add_executable(planted_faults planted_faults.cu)
compile_for_gpu_double(planted_faults)
set_target_properties(planted_faults PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gpu_double)

add_dependencies(test_gpu gpu_double planted_faults ${CONTACTNET_PROGRAM_TARGETS})

# Every case that uses a GPU, again on the double.
foreach(folder IN ITEMS kernels layers data models train gpu)
  add_test(NAME ${folder}_on_double COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emulate
    --build ${PROJECT_BINARY_DIR} $<TARGET_FILE:test_${folder}> [device],[double])
endforeach()

set(back_end ${PROJECT_SOURCE_DIR}/kernels/cuda)
add_executable(cudnn_plans cudnn/plans_test.cpp ${back_end}/network/cudnn_plan.cpp
  ${back_end}/status.cpp)
target_include_directories(cudnn_plans SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(cudnn_plans PRIVATE contactnet_test_support CUDA::cudart_static CUDA::cublas
  ${CUDNN_LIBRARY})
target_link_options(cudnn_plans PRIVATE LINKER:--wrap=cudnnBackendSetAttribute)
set_target_properties(cudnn_plans PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gpu_double)
add_test(NAME cudnn_plans COMMAND cudnn_plans)
set_tests_properties(cudnn_plans PROPERTIES SKIP_RETURN_CODE 4)
