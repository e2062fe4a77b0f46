find_package(Catch2 3 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(contactnet_test_support STATIC ${support_sources})
target_include_directories(contactnet_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(contactnet_test_support PUBLIC -O1)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  CONTACTNET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(contactnet_test_support
  PUBLIC contactnet contactnet_warnings Catch2::Catch2WithMain fmt::fmt
    hwy::hwy nlohmann_json::nlohmann_json)

# What the sanitizers report in other projects' libraries.
set(suppressions ASAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/addresses.supp'
  LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp':print_suppressions=0)

# One program a folder: test_core, test_kernels, ...
foreach(folder IN LISTS CONTACTNET_FOLDERS ITEMS apps gpu)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/tests/gpu/[^/]+/[^/]+$")
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE contactnet_test_support)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES SKIP_RETURN_CODE 4 ENVIRONMENT "${suppressions}")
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
