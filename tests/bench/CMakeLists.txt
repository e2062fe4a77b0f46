# Each NAME.cpp is the program bench_NAME.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE contactnet_app_common)
endforeach()

target_link_libraries(bench_language PRIVATE hwy::hwy)
target_link_libraries(bench_network PRIVATE hwy::hwy)
