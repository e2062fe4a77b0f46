# The CUDA back end is a module that Context loads on demand, so that libcontactnet itself starts
# at once and needs no NVIDIA library.
find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cusolver)
  message(STATUS "CUDA back end: off (no CUDA toolkit, version 12 or later)")
  return()
endif()

find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDNN_ROOT} ENV CUDNN_ROOT
  ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS ${CUDNN_ROOT} ENV CUDNN_ROOT
  ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib lib64)
if(NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY)
  message(STATUS "CUDA back end: off (no cuDNN 9; set CUDNN_ROOT to its folder)")
  return()
endif()

# check_language takes its compilers from the environment, and overwrites the CMake variables.
if(NOT DEFINED ENV{CUDACXX})
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT DEFINED ENV{CUDAHOSTCXX})
  set(ENV{CUDAHOSTCXX} ${CMAKE_CXX_COMPILER})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "CUDA back end: off (this nvcc does not work with ${CMAKE_CXX_COMPILER})")
  return()
endif()
enable_language(CUDA)
message(STATUS "CUDA back end: CUDA ${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(contactnet_cuda MODULE ${sources})
target_compile_features(contactnet_cuda PRIVATE cuda_std_20)
target_compile_options(contactnet_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo $<$<BOOL:${CONTACTNET_WERROR}>:--Werror=all-warnings>>)
target_include_directories(contactnet_cuda SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(contactnet_cuda PRIVATE contactnet contactnet_warnings fmt::fmt
  CUDA::cudart_static CUDA::cublas CUDA::cusolver ${CUDNN_LIBRARY})
target_link_options(contactnet_cuda PRIVATE LINKER:--no-undefined)
set_target_properties(contactnet_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
