# It measures the runtime's own code. From an archive, the linker leaves out the constructor that
# would park the other ranks.
add_library(toroid_runtime_parts STATIC $<TARGET_OBJECTS:toroid_runtime>)
set_target_properties(toroid_runtime_parts PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(toroid_runtime_parts toroid_runtime)
add_executable(toroid-calibrate calibrate.cpp)
target_include_directories(toroid-calibrate PRIVATE ../include)
target_link_libraries(toroid-calibrate PRIVATE
  toroid_runtime_parts toroid_plan MPI::MPI_CXX OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_compile_definitions(toroid-calibrate PRIVATE TOROID_VERSION="${PROJECT_VERSION}")
# The rates that it measures must not depend on the build type.
target_compile_options(toroid-calibrate PRIVATE -O2)

if(NOT TOROID_BUILD_TRANSLATOR)
  return()
endif()

add_executable(toroid toroid.cpp)
target_link_libraries(toroid PRIVATE toroid_compiler toroid_commands)
set_target_properties(toroid PROPERTIES EXPORT_NAME translator)
add_executable(Toroid::translator ALIAS toroid)

function(add_compiler_driver name file is_cxx)
  add_executable(toroid_${name} toroid_cc.cpp)
  set_target_properties(toroid_${name} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name})
  add_executable(Toroid::${name} ALIAS toroid_${name})
  target_compile_definitions(toroid_${name} PRIVATE TOROID_DRIVER_IS_CXX=${is_cxx})
  target_link_libraries(toroid_${name} PRIVATE toroid_commands)
  add_dependencies(toroid_${name} toroid toroid_runtime)
endfunction()
add_compiler_driver(cc toroid-cc false)
add_compiler_driver(cxx toroid-c++ true)

# Clang and LLVM come from the compiler that loads it. A second copy of either would crash that.
add_library(toroid_plugin MODULE plugin.cpp)
set_target_properties(toroid_plugin PROPERTIES PREFIX "" OUTPUT_NAME toroid-plugin)
target_include_directories(toroid_plugin SYSTEM PRIVATE
  $<TARGET_PROPERTY:toroid_llvm,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(toroid_plugin PRIVATE ../src)
target_link_libraries(toroid_plugin PRIVATE $<TARGET_FILE:toroid_commands> ${CMAKE_DL_LIBS})
add_dependencies(toroid_plugin toroid_commands toroid)

add_executable(toroid-bench bench.cpp bench_chart.cpp)
target_link_libraries(toroid-bench PRIVATE toroid_commands)
add_dependencies(toroid-bench toroid_cc toroid_cxx)

add_executable(toroid-accuracy accuracy.cpp)
target_link_libraries(toroid-accuracy PRIVATE toroid_commands)
add_dependencies(toroid-accuracy toroid_cc toroid_cxx toroid-calibrate)

if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(toroid-bench toroid-accuracy PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

set(manual ${PROJECT_BINARY_DIR}/share/man/man1/toroid.1)
set(manual_script ${PROJECT_SOURCE_DIR}/cmake/WriteManPage.cmake)
add_custom_command(OUTPUT ${manual}
  COMMAND ${CMAKE_COMMAND} -DTRANSLATOR=$<TARGET_FILE:toroid> -DVERSION=${PROJECT_VERSION}
    -DDOCS=${PROJECT_SOURCE_DIR}/docs -DOUTPUT=${manual} -P ${manual_script}
  DEPENDS toroid ${manual_script} ${PROJECT_SOURCE_DIR}/docs/toroid.1.in ${PROJECT_SOURCE_DIR}/docs/usage.md
  VERBATIM)
add_custom_target(toroid_manual ALL DEPENDS ${manual})

# tools/simulate.sh builds this with SMPI. The target gives clang-tidy its flags.
add_library(toroid_simulation OBJECT EXCLUDE_FROM_ALL simulation.cpp)
target_link_libraries(toroid_simulation PRIVATE toroid_plan toroid_runtime MPI::MPI_CXX)

# For tools/lint.sh.
add_library(toroid_tidy_scope MODULE EXCLUDE_FROM_ALL tidy_scope.cpp)
target_include_directories(toroid_tidy_scope SYSTEM PRIVATE $<TARGET_PROPERTY:toroid_llvm,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(toroid_tidy_scope PRIVATE -O0)
