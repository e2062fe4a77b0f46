cmake_minimum_required(VERSION 3.25)
project(contactnet VERSION 0.3.0 LANGUAGES C CXX)

include(CMakeDependentOption)
option(CONTACTNET_PROGRAMS "Build the programs, and allow installing" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(CONTACTNET_TESTS "Build the tests, benchmarks and examples"
  ${PROJECT_IS_TOP_LEVEL} CONTACTNET_PROGRAMS OFF)
cmake_dependent_option(CONTACTNET_SET_UP "As a subproject, install the dependencies if missing"
  ON "NOT PROJECT_IS_TOP_LEVEL" OFF)
option(CONTACTNET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CONTACTNET_WERROR "Treat compiler warnings as errors" OFF)
option(CONTACTNET_CUDA "Build the CUDA back end if the toolkit and cuDNN are found" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(CONTACTNET_SET_UP)
  find_package(gemmi QUIET)
  string(FIND "${gemmi_DIR}" "${PROJECT_BINARY_DIR}/deps/" position_of_ours)
  if(NOT gemmi_FOUND OR position_of_ours EQUAL 0)
    execute_process(COMMAND make --silent deps DEPS=${PROJECT_BINARY_DIR}/deps
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
    list(PREPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/deps/env)
  endif()
endif()

find_package(fmt REQUIRED)
find_package(gemmi REQUIRED)
find_package(HighFive REQUIRED)
find_package(hwy REQUIRED)
find_package(libzip REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenBLAS REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

if(CONTACTNET_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  add_link_options(${sanitizers})
endif()

add_library(contactnet_warnings INTERFACE)
target_compile_options(contactnet_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${CONTACTNET_WERROR}>:-Werror>>)

# Headers are included as <contactnet/FOLDER/NAME.hpp> here and after installation alike.
set(CONTACTNET_FOLDERS core kernels layers data models train)
set(CONTACTNET_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${CONTACTNET_INCLUDE_DIR}/contactnet)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models/contactnet.hpp
  ${CONTACTNET_INCLUDE_DIR}/contactnet/contactnet.hpp SYMBOLIC)

add_library(contactnet_dependencies INTERFACE)
target_link_libraries(contactnet_dependencies INTERFACE
  fmt::fmt gemmi::gemmi_cpp HighFive::HighFive hwy::hwy libzip::zip nlohmann_json::nlohmann_json
  ${OpenBLAS_LIBRARIES} OpenMP::OpenMP_CXX Threads::Threads yaml-cpp::yaml-cpp ZLIB::ZLIB
  ${CMAKE_DL_LIBS})

add_library(contactnet_objects OBJECT)
target_compile_features(contactnet_objects PRIVATE cxx_std_20)
target_include_directories(contactnet_objects PRIVATE ${CONTACTNET_INCLUDE_DIR})
target_include_directories(contactnet_objects SYSTEM PRIVATE
  ${OpenBLAS_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
# A parent project that sets no build type still gets an optimised library.
target_compile_options(contactnet_objects PRIVATE -fno-semantic-interposition -fno-math-errno
  $<$<CONFIG:>:-O3>)
target_link_libraries(contactnet_objects PRIVATE contactnet_warnings contactnet_dependencies)
set_target_properties(contactnet_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

set(CONTACTNET_COMMON_HEADERS <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map>
  <memory> <mutex> <numeric> <optional> <random> <span> <string> <vector> <fmt/format.h>)
# The ordinary build goes without, and so shows up any include that is missing.
if(CONTACTNET_SANITIZE OR NOT PROJECT_IS_TOP_LEVEL)
  target_precompile_headers(contactnet_objects PRIVATE ${CONTACTNET_COMMON_HEADERS})
endif()

add_library(contactnet SHARED $<TARGET_OBJECTS:contactnet_objects>)
add_library(contactnet::contactnet ALIAS contactnet)
target_compile_features(contactnet PUBLIC cxx_std_20)
target_include_directories(contactnet PUBLIC
  $<BUILD_INTERFACE:${CONTACTNET_INCLUDE_DIR}> $<INSTALL_INTERFACE:include>)
target_link_libraries(contactnet PRIVATE $<BUILD_INTERFACE:contactnet_dependencies>)
set_target_properties(contactnet PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# For the project's own programs and tests: the shared library, and after it an archive from which
# the linker takes whatever hidden parts they call.
add_library(contactnet_archive STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:contactnet_objects>)
target_link_libraries(contactnet_archive PRIVATE contactnet_dependencies)
add_library(contactnet_internal INTERFACE)
target_link_libraries(contactnet_internal INTERFACE contactnet contactnet_archive
  $<TARGET_LINKER_FILE:contactnet>)
target_link_options(contactnet_internal INTERFACE LINKER:--as-needed)

set_source_files_properties(core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS CONTACTNET_VERSION="${PROJECT_VERSION}")

# A conda environment's libraries need its C++ run-time library, which is newer than most systems'.
# A program loads one copy only, so whatever links contactnet links that one.
get_filename_component(dependency_prefix ${gemmi_DIR}/../../.. ABSOLUTE)
if(EXISTS ${dependency_prefix}/conda-meta)
  set(CONTACTNET_ENVIRONMENT ${dependency_prefix})
  target_link_libraries(contactnet PUBLIC
    $<BUILD_INTERFACE:${CONTACTNET_ENVIRONMENT}/lib/libstdc++.so.6>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/contactnet/libstdc++.so.6>)
endif()

foreach(folder IN LISTS CONTACTNET_FOLDERS)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${CONTACTNET_INCLUDE_DIR}/contactnet/${folder}
    SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/kernels/cuda/([^/]+/)?[^/]*$")
  target_sources(contactnet_objects PRIVATE ${sources})
endforeach()

# The library finds its weights at ../share/contactnet/weights, here and once installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/contactnet)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models/weights ${PROJECT_BINARY_DIR}/share/contactnet/weights
  SYMBOLIC)

if(CONTACTNET_CUDA)
  add_subdirectory(kernels/cuda)
endif()
if(CONTACTNET_PROGRAMS)
  add_subdirectory(apps)
  include(apps/install.cmake)
endif()
if(CONTACTNET_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/python)
  add_subdirectory(docs/examples)
  add_test(NAME example COMMAND train_network)
endif()
