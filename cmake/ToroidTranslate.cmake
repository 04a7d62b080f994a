# toroid_translate(TARGET [OPTIONS OPTION...] [LIBRARY SOURCE...])
#
# Translates the regions of TARGET's C and C++ sources as they are compiled, and links the runtime.
# OPTIONS are the translator's, such as --strict.
#
# Each LIBRARY source is translated with --library instead, and added to TARGET. For NAME.c, the
# header NAME_mpi.h and MPI are then open to TARGET and to what links it.

cmake_policy(VERSION 3.20...3.25)

function(toroid_translate target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "OPTIONS;LIBRARY")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "toroid_translate: unexpected '${given_UNPARSED_ARGUMENTS}'; "
      "the form is toroid_translate(TARGET [OPTIONS OPTION...] [LIBRARY SOURCE...])")
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "toroid_translate: there is no target '${target}'")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(is_imported ${target} IMPORTED)
  get_target_property(is_alias ${target} ALIASED_TARGET)
  if(is_imported OR is_alias OR type MATCHES "INTERFACE_LIBRARY|UTILITY")
    message(FATAL_ERROR "toroid_translate: '${target}' compiles nothing; "
      "name the target that compiles the sources with regions")
  endif()
  if(NOT TARGET Toroid::translator)
    message(FATAL_ERROR "toroid_translate: this toroid is the runtime alone; "
      "translate the sources elsewhere, and link Toroid::runtime")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "toroid_translate: use a Ninja or Makefile generator")
  endif()
  foreach(option IN LISTS given_OPTIONS)
    if(NOT option MATCHES "^--." OR option STREQUAL "--library")
      message(FATAL_ERROR "toroid_translate: '${option}' does not belong in OPTIONS; "
        "write each as --NAME or --NAME=VALUE, and name the sources for --library after LIBRARY")
    endif()
  endforeach()

  add_dependencies(${target} Toroid::cc Toroid::cxx)
  set_property(TARGET ${target} APPEND PROPERTY TOROID_OPTIONS ${given_OPTIONS})
  foreach(source IN LISTS given_LIBRARY)
    _toroid_add_library_source(${target} "${source}" "${given_OPTIONS}")
  endforeach()

  get_target_property(is_known ${target} TOROID_TRANSLATED)
  if(NOT is_known)
    set_property(TARGET ${target} PROPERTY TOROID_TRANSLATED TRUE)
    # By the end of this folder, the target has its own launchers and libraries.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _toroid_finish [[${target}]])")
  endif()
endfunction()

# toroid-cc becomes the launcher of each compile command. So it sees exactly the compiler's flags,
# writes the depfile that CMake asked for, and leaves compile_commands.json as it was.
function(_toroid_finish target)
  get_property(options TARGET ${target} PROPERTY TOROID_OPTIONS)
  list(TRANSFORM options REPLACE "^--(.*)" "-ftoroid-\\1")
  set(languages C CXX)
  set(drivers Toroid::cc Toroid::cxx)
  foreach(language driver IN ZIP_LISTS languages drivers)
    get_target_property(is_imported ${driver} IMPORTED)
    if(is_imported)
      get_target_property(program ${driver} LOCATION)
    else()
      set(program $<TARGET_FILE:${driver}>)
    endif()
    get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
      "${program}" ${options} ${launcher} --wrap)
  endforeach()

  # Make recompiles when a definition changes, but not when a launcher does.
  get_property(version GLOBAL PROPERTY TOROID_VERSION)
  string(MD5 settings "${version};${program};${options}")
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_DEFINITIONS TOROID_SETTINGS=0x${settings})

  # The library that is linked last starts first, and so parks the other ranks before the
  # constructors of the others run.
  _toroid_link(${target} Toroid::runtime)
endfunction()

# Unlike target_link_libraries, this suits a target that uses either form of that command.
function(_toroid_link target library)
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} ${library})
  endforeach()
endfunction()

# The header must exist before anything that includes it is compiled, which takes a command of its
# own. That command has to put the compiler's flags together itself.
function(_toroid_add_library_source target source options)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(GET source PARENT_PATH home)
  cmake_path(GET source FILENAME name)
  cmake_path(GET source STEM LAST_ONLY stem)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.toroid")
  file(MAKE_DIRECTORY "${folder}/include")
  set(output "${folder}/${name}")
  set(header "${folder}/include/${stem}_mpi.h")

  _toroid_flags_of(${target} "${source}" flags)
  add_custom_command(OUTPUT "${output}" "${header}"
    COMMAND Toroid::translator --library "${source}" -o "${output}" "--header=${header}"
      "--depfile=${output}.d" ${options} -- "${flags}"
    DEPENDS "${source}" Toroid::translator
    DEPFILE "${output}.d"
    COMMENT "Translating ${name} into a library routine"
    COMMAND_EXPAND_LISTS VERBATIM)

  get_property(own_flags SOURCE "${source}" PROPERTY COMPILE_OPTIONS)
  get_property(own_definitions SOURCE "${source}" PROPERTY COMPILE_DEFINITIONS)
  get_property(own_folders SOURCE "${source}" PROPERTY INCLUDE_DIRECTORIES)
  set_source_files_properties("${output}" PROPERTIES COMPILE_OPTIONS "-iquote${home};${own_flags}"
    COMPILE_DEFINITIONS "${own_definitions}" INCLUDE_DIRECTORIES "${own_folders}")
  # The translation holds all of the source, which may be in the target too.
  set_source_files_properties("${source}" PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(${target} PRIVATE "${output}" "${header}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}/include>")
  _toroid_link(${target} Toroid::library)
endfunction()

# Sets `result` to a generator expression for the flags with which `target` compiles `source`.
function(_toroid_flags_of target source result)
  if(source MATCHES "\\.c$")
    set(language C)
    set(dialect "")
    set(standards 90 99 11 17 23)
  else()
    set(language CXX)
    set(dialect ++)
    set(standards 98 11 14 17 20 23 26)
  endif()

  separate_arguments(flags UNIX_COMMAND "${CMAKE_${language}_FLAGS}")
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${configuration} name)
    separate_arguments(more UNIX_COMMAND "${CMAKE_${language}_FLAGS_${name}}")
    list(APPEND flags "$<$<CONFIG:${configuration}>:${more}>")
  endforeach()

  # The latest standard comes last. A feature asks for one only if the default is older.
  string(TOLOWER ${language}_std_ feature)
  set(extensions "$<TARGET_PROPERTY:${target},${language}_EXTENSIONS>")
  set(family "$<IF:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>,gnu,c>${dialect}")
  set(chosen "$<TARGET_PROPERTY:${target},${language}_STANDARD>")
  set(floor "$<IF:$<BOOL:${chosen}>,${chosen},${CMAKE_${language}_STANDARD_DEFAULT}>")
  set(older "")
  foreach(standard IN LISTS standards)
    set(is_asked "$<IN_LIST:${feature}${standard},$<TARGET_PROPERTY:${target},COMPILE_FEATURES>>")
    set(is_raised "$<AND:${is_asked},$<IN_LIST:${floor},${older}>>")
    list(APPEND flags "$<$<OR:$<STREQUAL:${floor},${standard}>,${is_raised}>:-std=${family}${standard}>")
    string(APPEND older "$<SEMICOLON>${standard}")
  endforeach()

  set(properties COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS)
  set(prefixes -D -I "")
  foreach(property prefix IN ZIP_LISTS properties prefixes)
    get_property(own SOURCE "${source}" PROPERTY ${property})
    set(values "$<FILTER:${own};$<TARGET_PROPERTY:${target},${property}>,INCLUDE,.>")
    list(APPEND flags "$<$<BOOL:${values}>:${prefix}$<JOIN:${values},;${prefix}>>")
  endforeach()
  set(${result} "$<FILTER:${flags},INCLUDE,.>" PARENT_SCOPE)
endfunction()

set_property(GLOBAL PROPERTY TOROID_VERSION "${Toroid_VERSION}")
