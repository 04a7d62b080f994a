add_executable(toroid toroid.cpp)
target_link_libraries(toroid PRIVATE toroid_compiler toroid_commands)

function(add_compiler_driver target name is_cxx)
  add_executable(${target} toroid_cc.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(${target} PRIVATE TOROID_DRIVER_IS_CXX=${is_cxx})
  target_link_libraries(${target} PRIVATE toroid_commands)
  add_dependencies(${target} toroid toroid_runtime)
endfunction()
add_compiler_driver(toroid_cc toroid-cc false)
add_compiler_driver(toroid_cxx toroid-c++ true)

add_executable(toroid-bench bench.cpp)
target_link_libraries(toroid-bench PRIVATE toroid_commands)
add_dependencies(toroid-bench toroid_cc toroid_cxx)

set_target_properties(toroid toroid_cc toroid_cxx PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS toroid toroid_cc toroid_cxx RUNTIME DESTINATION bin)
