# Before 3.7.1, four failures exit with the code that means skipped.
find_package(Catch2 3.7.1 REQUIRED)
include(Catch)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(contactnet_test_support STATIC ${support_sources})
target_include_directories(contactnet_test_support PUBLIC ${PROJECT_SOURCE_DIR})
# Tests take longer to compile than to run.
target_compile_options(contactnet_test_support PUBLIC -Og)
target_precompile_headers(contactnet_test_support PUBLIC ${CONTACTNET_COMMON_HEADERS}
  <catch2/catch_approx.hpp> <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators.hpp>
  <catch2/matchers/catch_matchers_string.hpp>)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  CONTACTNET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(contactnet_test_support
  PUBLIC contactnet_internal contactnet_warnings Catch2::Catch2WithMain fmt::fmt
    hwy::hwy nlohmann_json::nlohmann_json)

# One program a folder: test_core, test_kernels, ... CTest lists each of their cases.
foreach(folder IN LISTS CONTACTNET_FOLDERS ITEMS apps gpu)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/tests/gpu/[^/]+/[^/]+$")
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE contactnet_test_support)
    catch_discover_tests(test_${folder} TEST_PREFIX "${folder}: " DISCOVERY_MODE PRE_TEST
      PROPERTIES LABELS ${folder} SKIP_RETURN_CODE 4)
  endif()
endforeach()

target_link_libraries(test_models PRIVATE HighFive::HighFive)
get_property(mpiexec GLOBAL PROPERTY CONTACTNET_MPIEXEC)
set_source_files_properties(apps/train_test.cpp PROPERTIES COMPILE_DEFINITIONS
  CONTACTNET_MPIEXEC="${mpiexec}")
add_dependencies(test_apps ${CONTACTNET_PROGRAM_TARGETS})

add_subdirectory(bench)
add_subdirectory(gpu)
add_subdirectory(studies)
