# The double of NVIDIA's driver and libraries, and the back end's own sources compiled against it by
# the host compiler. `tests/gpu/emulate` runs commands on them. Nothing here is installed.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gpu_double)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NCCL_INCLUDE_DIR)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK libcuda.so.1 ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libnccl.so.2 SYMBOLIC)
else()
  list(FILTER sources EXCLUDE REGEX "/nccl.cpp$")
endif()
add_library(gpu_double_driver SHARED ${sources})
set_target_properties(gpu_double_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(gpu_double_driver PUBLIC ${PROJECT_SOURCE_DIR} ${CONTACTNET_INCLUDE_DIR})
target_include_directories(gpu_double_driver SYSTEM
  PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${CUDNN_INCLUDE_DIR} PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_compile_features(gpu_double_driver PUBLIC cxx_std_20)
target_compile_options(gpu_double_driver PUBLIC -O2 -march=native -fno-math-errno
  -fno-strict-aliasing -fno-semantic-interposition)
target_compile_definitions(gpu_double_driver PRIVATE ADDR2LINE="${CMAKE_ADDR2LINE}")
target_link_libraries(gpu_double_driver PUBLIC contactnet_warnings fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json ${OpenBLAS_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})

# Compiles a target's .cu files for the double. A card faults on a misaligned access, so they trap.
function(compile_for_gpu_double target)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "\\.cu$")
  set(double ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(options -include ${double}/device_code.hpp -I${double} -Wno-unknown-pragmas -Wno-psabi
    -fsanitize=alignment -fsanitize-undefined-trap-on-error)
  set_source_files_properties(${files} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${options}")
  target_link_libraries(${target} PRIVATE gpu_double_driver)
endfunction()

get_target_property(sources contactnet_cuda SOURCES)
add_library(gpu_double MODULE ${sources})
compile_for_gpu_double(gpu_double)
target_link_libraries(gpu_double PRIVATE contactnet)
target_link_options(gpu_double PRIVATE LINKER:--no-undefined)
