cmake_minimum_required(VERSION 3.20)
project(Plate C CXX)

set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options(-Wall -Wextra)

add_library(banner SHARED banner/banner.c)
add_library(smooth SHARED smooth/smooth.c smooth/fill.c)
add_executable(plate app/main.cpp)

# Off when toroid-cc is the compiler.
option(TRANSLATE "Use toroid_translate" ON)
if(TRANSLATE)
  find_package(Toroid 0.1 REQUIRED)
  toroid_translate(smooth OPTIONS --strict ${MORE_OPTIONS})
  toroid_translate(plate)
endif()

# What is set afterwards counts too.
target_sources(plate PRIVATE app/report.cpp)
target_compile_features(plate PRIVATE cxx_std_20)
target_include_directories(smooth PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_source_files_properties(smooth/smooth.c PROPERTIES COMPILE_DEFINITIONS BORDER=2)
target_link_libraries(plate smooth banner)
