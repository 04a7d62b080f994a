# Builds a source that was translated elsewhere. toroid comes from a git URL, or is installed.
cmake_minimum_required(VERSION 3.25)
project(Cluster C)

if(TOROID_URL)
  # This must not reach toroid's own code.
  add_compile_options(-Werror -Wshadow -Wconversion)
  include(FetchContent)
  FetchContent_Declare(Toroid GIT_REPOSITORY ${TOROID_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Toroid)
else()
  find_package(Toroid REQUIRED COMPONENTS ${COMPONENT})
endif()

add_executable(program translated.c)
target_link_libraries(program PRIVATE Toroid::runtime)
