find_package(CLI11 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(indicators REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.cpp)
add_library(contactnet_app_common STATIC ${common_sources})
target_include_directories(contactnet_app_common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(contactnet_app_common PUBLIC -O1)
# CLI11 is compiled once, in common/cli11.cpp.
target_compile_definitions(contactnet_app_common PUBLIC CLI11_COMPILE)
target_link_libraries(contactnet_app_common
  PUBLIC contactnet_internal contactnet_warnings CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE indicators::indicators)

# Each folder with a main.cpp is a program of that name.
file(GLOB mains CONFIGURE_DEPENDS */main.cpp)
foreach(main IN LISTS mains)
  cmake_path(GET main PARENT_PATH folder)
  cmake_path(GET folder FILENAME program)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${program}_app ${sources})
  set_target_properties(${program}_app PROPERTIES OUTPUT_NAME ${program})
  target_link_libraries(${program}_app PRIVATE contactnet_app_common)
  list(APPEND programs ${program}_app)
endforeach()
target_link_libraries(contactnet-fetch_app PRIVATE CURL::libcurl OpenSSL::Crypto)

add_subdirectory(training)
set(CONTACTNET_PROGRAM_TARGETS ${programs} PARENT_SCOPE)
