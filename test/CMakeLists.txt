find_package(Catch2 2 REQUIRED)
include(Catch)

file(GLOB random_sources CONFIGURE_DEPENDS random/*.cpp)
list(FILTER random_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(toroid_random STATIC ${random_sources})
target_include_directories(toroid_random PUBLIC .)
target_link_libraries(toroid_random PUBLIC toroid_compiler toroid_commands)
target_compile_definitions(toroid_random PUBLIC
  TOROID_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TOROID_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(toroid_random PUBLIC -O0)

add_library(toroid_synchronous MODULE programs/synchronous.c)
target_include_directories(toroid_synchronous SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
target_link_libraries(toroid_synchronous PRIVATE ${MPI_CXX_LIBRARIES})
add_dependencies(toroid_random toroid_cc toroid_cxx toroid_synchronous)

add_executable(toroid-random random/main.cpp)
target_link_libraries(toroid-random PRIVATE toroid_random)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
# The runtime starts a job when it is loaded, so the parts that have unit tests are compiled again.
set(runtime_parts memory.cpp segments.cpp selection.cpp storage.cpp)
list(TRANSFORM runtime_parts PREPEND ${PROJECT_SOURCE_DIR}/src/runtime/)
add_executable(toroid_tests ${test_sources} ${runtime_parts})
target_include_directories(toroid_tests PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(toroid_tests PRIVATE toroid_random Catch2::Catch2)
add_dependencies(toroid_tests toroid-random toroid-bench toroid-calibrate toroid_plugin toroid_manual)
catch_discover_tests(toroid_tests PROPERTIES TIMEOUT 1200)
