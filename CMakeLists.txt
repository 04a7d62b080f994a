cmake_minimum_required(VERSION 3.25)
project(Toroid VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Turns the loops of sequential C and C++ programs into MPI programs")

option(TOROID_BUILD_TRANSLATOR "Build the translator; without it, Clang and isl are not needed" ON)
option(TOROID_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOROID_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # What the enclosing project sets for its own code does not hold here. Without a build type, it
  # still gets an optimised runtime.
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    set_property(DIRECTORY PROPERTY ${property})
  endforeach()
  set(CMAKE_UNITY_BUILD OFF)
  unset(CMAKE_DEBUG_POSTFIX)
  add_compile_options($<$<CONFIG:>:-O2> -fexceptions -frtti)
endif()
# The runtime's arithmetic must be exact, and loading it must not turn on flush-to-zero.
string(REGEX REPLACE "-ffast-math|-funsafe-math-optimizations|-ffinite-math-only" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
string(REPLACE "-Ofast" "-O3" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TOROID_WARNINGS_AS_ERRORS})

# The build tree has the layout of an installation, so the tools find the runtime in the same way.
# The generator expression keeps a folder for each configuration from being added.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
# An installation may move, but the MPI and the LLVM that it was built with stay where they are.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# gcc reports this for every std::optional.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_subdirectory(src)
add_subdirectory(tools)
include(cmake/ToroidTranslate.cmake)
include(cmake/Install.cmake)
if(TOROID_BUILD_TRANSLATOR AND TOROID_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
