# `cpack` in the build folder makes toroid.deb, or toroid-runtime.deb without the translator.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The toroid project")
set(CPACK_PACKAGE_DESCRIPTION
  "toroid distributes the loop nests that a program marks with pragmas. The
result gives the same bits on any number of ranks and threads.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

# dpkg-shlibdeps finds the libraries. These are the programs and headers.
if(MPI_CXX_LIBRARIES MATCHES mpich)
  set(launcher mpich)
  set(mpi_headers libmpich-dev)
else()
  set(launcher openmpi-bin)
  set(mpi_headers libopenmpi-dev)
endif()
if(TOROID_BUILD_TRANSLATOR)
  set(CPACK_PACKAGE_NAME toroid)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "${launcher}, g++, clang-19")
  set(CPACK_DEBIAN_PACKAGE_PROVIDES toroid-runtime)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS toroid-runtime)
  set(CPACK_DEBIAN_PACKAGE_REPLACES toroid-runtime)
else()
  set(CPACK_PACKAGE_NAME toroid-runtime)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS ${launcher})
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ${mpi_headers})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pkgconf")

file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)
include(CPack)
