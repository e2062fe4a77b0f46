file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(study ${sources})
target_link_libraries(study PRIVATE contactnet_app_common)
