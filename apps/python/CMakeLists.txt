# The Python package, which scikit-build-core builds from ../../pyproject.toml. It is a project of
# its own, over a finished build of the library, so that the library's build needs no Python.
cmake_minimum_required(VERSION 3.25)

set(CONTACTNET_BUILD "" CACHE PATH "A folder in which make has built the programs; empty to make one")
option(CONTACTNET_CUDA "In a new build, make the CUDA back end if the toolkit and cuDNN are found" ON)
option(CONTACTNET_WERROR "Treat the binding's warnings as errors" OFF)
get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)

if(NOT CONTACTNET_BUILD)
  set(CONTACTNET_BUILD ${CMAKE_CURRENT_BINARY_DIR}/library)
  # pip's own PYTHONPATH would hide conda's modules from conda.
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH make BUILD=${CONTACTNET_BUILD}
    "CMAKE_ARGS=-DCONTACTNET_TESTS=OFF -DCONTACTNET_MPI=OFF -DCONTACTNET_CUDA=${CONTACTNET_CUDA}"
    WORKING_DIRECTORY ${root} COMMAND_ERROR_IS_FATAL ANY)
endif()
load_cache(${CONTACTNET_BUILD} READ_WITH_PREFIX library_ CMAKE_CXX_COMPILER)
set(CMAKE_CXX_COMPILER ${library_CMAKE_CXX_COMPILER})
get_filename_component(environment ${CMAKE_CXX_COMPILER}/../.. ABSOLUTE)

project(contactnet_python LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
# Debian keeps part of pyconfig.h in a folder that this compiler does not search.
add_compile_options(-idirafter${Python_INCLUDE_DIRS}/..)

# pip installs nanobind in a new place each time, and deletes it. A copy lets later builds be
# incremental, and clang-tidy find the headers.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_scripts
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET nanobind_scripts PARENT_PATH nanobind_folder)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --version OUTPUT_VARIABLE nanobind_version
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(nanobind_copy ${PROJECT_BINARY_DIR}/nanobind-${nanobind_version})
if(NOT EXISTS ${nanobind_copy})
  file(COPY ${nanobind_folder}/ DESTINATION ${nanobind_copy})
endif()
include(${nanobind_copy}/cmake/nanobind-config.cmake)

# Its own domain keeps it from sharing C++ objects with modules that use another libstdc++.
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_DOMAIN contactnet NB_SUPPRESS_WARNINGS ${sources})
target_compile_features(_core PRIVATE cxx_std_20)
target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${CONTACTNET_WERROR}>:-Werror>)
target_include_directories(_core PRIVATE ${CONTACTNET_BUILD}/include)
target_link_libraries(_core PRIVATE ${CONTACTNET_BUILD}/lib/libcontactnet.so gomp)

install(TARGETS _core LIBRARY DESTINATION contactnet)
install(DIRECTORY ${root}/models/weights ${root}/data/example DESTINATION contactnet/share/contactnet
  PATTERN *_teacher.h5 EXCLUDE)
install(CODE "
  set(package \"\${CMAKE_INSTALL_PREFIX}/contactnet\")
  execute_process(COMMAND \"${Python_EXECUTABLE}\" \"${PROJECT_SOURCE_DIR}/bundle.py\"
    \"${CONTACTNET_BUILD}\" \"${environment}\" \"\${package}\" \"${CMAKE_NM}\" \"${CMAKE_STRIP}\"
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"${Python_EXECUTABLE}\" -m nanobind.stubgen --quiet --module _core
    --import \"\${package}\" --output-dir \"\${package}\" COMMAND_ERROR_IS_FATAL ANY)")
