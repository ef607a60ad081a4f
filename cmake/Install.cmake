# What is installed. No file names the prefix, so an installation can be moved.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gprof)

install(TARGETS gprof gprof_static EXPORT gprofTargets)
install(DIRECTORY include/gprof TYPE INCLUDE)
install(FILES share/man/libgprof.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)

install(EXPORT gprofTargets NAMESPACE gprof:: DESTINATION ${package_dir})
configure_file(cmake/gprofConfig.cmake.in package/gprofConfig.cmake @ONLY)
write_basic_package_version_file(package/gprofConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/gprofConfig.cmake
  ${PROJECT_BINARY_DIR}/package/gprofConfigVersion.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN GPROF_NEEDS_LDFLAGS " " needs)
configure_file(cmake/gprof.pc.in package/gprof.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/gprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(GPROF_CLI)
  install(TARGETS gprofctl)
  install(FILES share/man/gprofctl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES share/completion/gprofctl.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gprofctl)
  install(DIRECTORY share/sql DESTINATION ${CMAKE_INSTALL_DATADIR}/gprof)
  install(DIRECTORY docs/ TYPE DOC)
endif()
