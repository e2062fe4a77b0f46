# What users get: a prefix that stands alone and can be moved, and an archive of it.
#
#   bin/                      the programs
#   include/contactnet/       the public headers
#   lib/                      libcontactnet, its CUDA module and the CMake package
#   lib/contactnet/           the libraries it needs, out of other programs' way
#   share/contactnet/         the weights and the example

include(CMakePackageConfigHelpers)

set(shipped contactnet ${CONTACTNET_PROGRAM_TARGETS})
if(TARGET contactnet_cuda)
  list(APPEND shipped contactnet_cuda)
endif()
add_custom_target(contactnet_programs)
add_dependencies(contactnet_programs ${shipped})
set_property(TARGET ${shipped} APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib $ORIGIN/../lib/contactnet)

install(TARGETS contactnet EXPORT contactnet RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib)
install(TARGETS ${CONTACTNET_PROGRAM_TARGETS} RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION bin)
if(TARGET contactnet_cuda)
  install(TARGETS contactnet_cuda LIBRARY DESTINATION lib)
endif()
if(CONTACTNET_ENVIRONMENT)
  # The compiler adds this folder too, but after padding that hides it from the search below.
  set_property(TARGET ${shipped} APPEND PROPERTY BUILD_RPATH ${CONTACTNET_ENVIRONMENT}/lib)
  install(CODE "if(POLICY CMP0207)\ncmake_policy(SET CMP0207 NEW)\nendif()")
  # The system's own libraries and NVIDIA's are not ours to copy.
  string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" inside_environment ${CONTACTNET_ENVIRONMENT})
  install(RUNTIME_DEPENDENCY_SET needed
    PRE_EXCLUDE_REGEXES "^lib(c|m|dl|rt|pthread)\\.so" "^ld-linux"
    POST_INCLUDE_REGEXES "^${inside_environment}/" POST_EXCLUDE_REGEXES ".*"
    LIBRARY DESTINATION lib/contactnet)
endif()

install(FILES models/contactnet.hpp DESTINATION include/contactnet)
include(apps/public_headers.cmake)
foreach(header IN LISTS CONTACTNET_PUBLIC_HEADERS)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/contactnet/${folder})
endforeach()
install(DIRECTORY models/weights data/example DESTINATION share/contactnet)

install(EXPORT contactnet NAMESPACE contactnet:: FILE contactnet-config.cmake
  DESTINATION lib/cmake/contactnet)
# Before 1.0, a new minor version may change the interface.
write_basic_package_version_file(version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/version.cmake DESTINATION lib/cmake/contactnet
  RENAME contactnet-config-version.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME contactnet-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
