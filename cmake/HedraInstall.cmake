# The files that find_package(Hedra) reads, and the archive that cpack makes.
include(CMakePackageConfigHelpers)

set(hedra_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Hedra)
get_target_property(hedra_packages hedra_all_libs INTERFACE_LINK_LIBRARIES)
list(TRANSFORM hedra_packages REPLACE "^hedra_" "")
list(FILTER hedra_packages INCLUDE REGEX "^[a-z]+$") # CMake puts markers for folders between the names.

configure_package_config_file(
  cmake/HedraConfig.cmake.in cmake/HedraConfig.cmake
  INSTALL_DESTINATION ${hedra_config_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(cmake/HedraConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT HedraTargets NAMESPACE Hedra:: FILE HedraExports.cmake DESTINATION ${hedra_config_dir})
install(FILES ${PROJECT_BINARY_DIR}/cmake/HedraConfig.cmake ${PROJECT_BINARY_DIR}/cmake/HedraConfigVersion.cmake
              cmake/HedraTrilinos.cmake cmake/HedraCheck.cpp DESTINATION ${hedra_config_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
