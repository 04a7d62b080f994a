cmake_minimum_required(VERSION 3.25)
project(Toroid VERSION 0.1.0 LANGUAGES C CXX)

option(TOROID_BUILD_TRANSLATOR "Build the translator; without it, Clang and isl are not needed" ON)
option(TOROID_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOROID_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TOROID_WARNINGS_AS_ERRORS})

# The build tree has the layout of an installation, so the tools find the runtime in the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# gcc reports this for every std::optional.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_subdirectory(src)
if(TOROID_BUILD_TRANSLATOR)
  add_subdirectory(tools)
  if(TOROID_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
  endif()
endif()
