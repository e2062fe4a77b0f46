# A project of its own, as it needs clang: the readers under libFuzzer, ASan and UBSan.
# Each NAME.cpp is the program fuzz_NAME.
cmake_minimum_required(VERSION 3.25)
project(contactnet_fuzzers LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
foreach(package fmt gemmi hwy libzip nlohmann_json ZLIB)
  find_package(${package} REQUIRED)
endforeach()
find_package(OpenMP REQUIRED COMPONENTS C)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${root} ${PROJECT_BINARY_DIR}/include/contactnet SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS ${root}/data/*.cpp ${root}/data/formats/*.cpp
  ${root}/data/plots/*.cpp)

add_library(readers STATIC ${sources} ${root}/core/input_files.cpp ${root}/core/output_files.cpp
  ${root}/core/resources.cpp ${root}/core/tensor.cpp)
target_include_directories(readers PUBLIC ${PROJECT_BINARY_DIR}/include ${root})
target_compile_definitions(readers PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(readers PUBLIC -O1 -gline-tables-only
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(readers PUBLIC -fsanitize=fuzzer,address,undefined)
target_link_libraries(readers PUBLIC fmt::fmt gemmi::gemmi_cpp hwy::hwy libzip::zip
  nlohmann_json::nlohmann_json ${OpenMP_C_LIBRARIES} ZLIB::ZLIB)
# A conda environment's libraries need its own C++ run-time library.
target_link_directories(readers PUBLIC ${gemmi_DIR}/../..)

file(GLOB targets CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE readers)
endforeach()
