# What `cmake --install` and CPack put in place. Each part finds the others by a relative path, so
# the layout is fixed and an installation may be moved.
include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/Toroid)
install(TARGETS toroid_early toroid_runtime toroid_library EXPORT Toroid LIBRARY DESTINATION lib)
install(TARGETS toroid-calibrate RUNTIME DESTINATION bin)
install(DIRECTORY include/toroid DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/toroid DESTINATION lib)

configure_file(cmake/toroid.pc.in lib/pkgconfig/toroid.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/toroid.pc DESTINATION lib/pkgconfig)

write_basic_package_version_file(cmake/ToroidConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT Toroid NAMESPACE Toroid:: FILE ToroidTargets.cmake DESTINATION ${package_folder})
install(FILES cmake/ToroidTranslate.cmake cmake/ToroidConfig.cmake
  ${PROJECT_BINARY_DIR}/cmake/ToroidConfigVersion.cmake DESTINATION ${package_folder})

install(FILES README.md CHANGELOG.md DESTINATION share/doc/toroid)
install(FILES LICENSE DESTINATION share/doc/toroid RENAME copyright)
install(DIRECTORY docs samples DESTINATION share/doc/toroid PATTERN *.in EXCLUDE)

if(TOROID_BUILD_TRANSLATOR)
  install(TARGETS toroid toroid_cc toroid_cxx EXPORT Toroid RUNTIME DESTINATION bin)
  install(TARGETS toroid_plugin LIBRARY DESTINATION lib)
  install(FILES ${PROJECT_BINARY_DIR}/share/man/man1/toroid.1 DESTINATION share/man/man1)
  install(FILES tools/completion/toroid.zsh DESTINATION share/zsh/site-functions RENAME _toroid)
  foreach(name toroid toroid-cc toroid-c++)
    install(FILES tools/completion/toroid.bash DESTINATION share/bash-completion/completions RENAME ${name})
  endforeach()
  file(CONFIGURE OUTPUT alias.1 CONTENT ".so man1/toroid.1\n")
  foreach(name toroid-cc toroid-c++ toroid-calibrate)
    install(FILES ${PROJECT_BINARY_DIR}/alias.1 DESTINATION share/man/man1 RENAME ${name}.1)
  endforeach()
endif()

# These need no path into the build tree. Otherwise CMake would leave room for another path
# with an empty entry, which makes the loader search the current folder.
foreach(target toroid_early toroid_runtime toroid-calibrate toroid toroid_cc toroid_cxx toroid_plugin)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Debian.cmake)
endif()
