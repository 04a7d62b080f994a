cmake_minimum_required(VERSION 3.21)
project(Caller C)
find_package(Toroid REQUIRED)

add_library(routines SHARED routines/relax.c)
set_source_files_properties(routines/relax.c PROPERTIES COMPILE_DEFINITIONS BORDER=2)
toroid_translate(routines LIBRARY routines/relax.c)

add_library(settings INTERFACE)
target_compile_features(settings INTERFACE c_std_23)
target_compile_definitions(settings INTERFACE "FACTOR=(1 + 2)")
target_link_libraries(routines PRIVATE settings)

add_executable(caller caller.c)
target_link_libraries(caller PRIVATE routines)
