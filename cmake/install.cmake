include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stepbench)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(stepbench_bench PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})

install(TARGETS stepbench EXPORT stepbench-targets)
install(TARGETS stepbench_bench)
install(TARGETS stepbench_rescue RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
include(cmake/public_headers.cmake)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/stepbench)
install(EXPORT stepbench-targets NAMESPACE stepbench:: DESTINATION ${package_dir})
# Source that was written for an earlier release still compiles, so find_package(stepbench 0.1) accepts
# this one.
write_basic_package_version_file(stepbench-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/stepbench-config.cmake ${PROJECT_BINARY_DIR}/stepbench-config-version.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "stepbench maintainers")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
