find_package(Catch2 2 REQUIRED)
include(Catch)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_executable(toroid_tests ${test_sources})
target_include_directories(toroid_tests PRIVATE .)
target_link_libraries(toroid_tests PRIVATE toroid_compiler toroid_commands Catch2::Catch2)
target_compile_definitions(toroid_tests PRIVATE
  TOROID_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TOROID_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(toroid_tests PRIVATE -O0)
add_dependencies(toroid_tests toroid_cc toroid_cxx toroid-bench toroid-calibrate toroid_plugin toroid_manual)
catch_discover_tests(toroid_tests PROPERTIES TIMEOUT 1200)
