# Builds sources that were translated elsewhere. toroid comes from a git URL, or is installed.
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

add_executable(caller "my caller/caller.c" "my caller/routines/relax_mpi.c")
target_include_directories(caller PRIVATE "my caller/routines")
target_compile_definitions(caller PRIVATE BORDER=2 FACTOR=3)
target_compile_options(caller PRIVATE -w -std=gnu2x)
target_link_libraries(caller PRIVATE Toroid::library)
