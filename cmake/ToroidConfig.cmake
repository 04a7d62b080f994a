# find_package(Toroid [COMPONENTS runtime library translator]) defines toroid_translate() and:
#
#   Toroid::runtime      the library that translated code links
#   Toroid::library      the same with the MPI that it was built with, for library mode
#   Toroid::translator   toroid, with Toroid::cc and Toroid::cxx; not in the runtime alone

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Toroid_FOUND FALSE)
  set(Toroid_NOT_FOUND_MESSAGE "toroid needs CMake 3.20 or later.")
  return()
endif()

# Found through a link such as /lib, the targets would take the wrong folder for their prefix.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" toroid_folder)
include("${toroid_folder}/ToroidTargets.cmake")
unset(toroid_folder)
include(${CMAKE_CURRENT_LIST_DIR}/ToroidTranslate.cmake)

foreach(toroid_component IN LISTS Toroid_FIND_COMPONENTS)
  if(TARGET Toroid::${toroid_component})
    set(Toroid_${toroid_component}_FOUND TRUE)
  elseif(Toroid_FIND_REQUIRED_${toroid_component})
    set(Toroid_FOUND FALSE)
    set(Toroid_NOT_FOUND_MESSAGE "This installation has no component '${toroid_component}'.")
  endif()
endforeach()
unset(toroid_component)
