# Sets, folding and the cost model serve both the runtime and --explain.
file(GLOB plan_sources CONFIGURE_DEPENDS cost/*.cpp plan/*.cpp)
add_library(toroid_plan STATIC ${plan_sources})
target_include_directories(toroid_plan PUBLIC .)
set_target_properties(toroid_plan PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

set(interface_header ${PROJECT_SOURCE_DIR}/include/toroid/runtime.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interface_header})
file(STRINGS ${interface_header} interface REGEX "^#define TOROID_INTERFACE ")
string(REGEX MATCH "[0-9]+" interface "${interface}")

# Only the runtime links it; early/early.cpp says why it is a library of its own.
add_library(toroid_early SHARED early/early.cpp runtime/loader.cpp)
target_include_directories(toroid_early PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(toroid_early PRIVATE ${CMAKE_DL_LIBS})
target_link_options(toroid_early PRIVATE LINKER:-z,initfirst)
set_target_properties(toroid_early PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON SOVERSION ${interface} EXPORT_NAME early)

# Shared, so that a process has one runtime and it starts before any constructor of the program.
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.cpp)
add_library(toroid_runtime SHARED ${runtime_sources})
target_include_directories(toroid_runtime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(toroid_runtime PRIVATE -Wl,--push-state,--no-as-needed toroid_early -Wl,--pop-state
  toroid_plan MPI::MPI_CXX OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_link_options(toroid_runtime PRIVATE LINKER:-z,nodelete)
# Even a program without regions must load it, so as to run only once under mpirun.
target_link_options(toroid_runtime INTERFACE LINKER:--no-as-needed)
set_target_properties(toroid_runtime PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON SOVERSION ${interface} EXPORT_NAME runtime
  INSTALL_RPATH $ORIGIN)
add_library(Toroid::runtime ALIAS toroid_runtime)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(feature avx avx512f)
    set_source_files_properties(runtime/square_roots_${feature}.cpp PROPERTIES COMPILE_OPTIONS -m${feature})
  endforeach()
endif()

# Callers of library routines must use the runtime's MPI, whichever one their own search would find.
add_library(toroid_library INTERFACE)
target_include_directories(toroid_library SYSTEM INTERFACE ${MPI_CXX_INCLUDE_DIRS})
target_compile_definitions(toroid_library INTERFACE ${MPI_CXX_COMPILE_DEFINITIONS})
target_link_libraries(toroid_library INTERFACE toroid_runtime ${MPI_CXX_LIBRARIES})
set_target_properties(toroid_library PROPERTIES EXPORT_NAME library)
add_library(Toroid::library ALIAS toroid_library)

file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/toroid/*.h)
foreach(header ${headers})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
# See Installation::include.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/toroid/include)
file(CREATE_LINK ../../../include/toroid ${PROJECT_BINARY_DIR}/lib/toroid/include/toroid SYMBOLIC)

if(NOT TOROID_BUILD_TRANSLATOR)
  return()
endif()

find_program(TOROID_LLVM_CONFIG llvm-config-19 REQUIRED)
foreach(folder includedir libdir bindir)
  execute_process(COMMAND ${TOROID_LLVM_CONFIG} --${folder}
    OUTPUT_VARIABLE llvm_${folder} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(TOROID_LLVM LLVM-19 HINTS ${llvm_libdir} REQUIRED)
find_library(TOROID_CLANG_CPP clang-cpp HINTS ${llvm_libdir} REQUIRED)
find_library(TOROID_ISL libisl.a REQUIRED)
find_library(TOROID_GMP gmp REQUIRED)

add_library(toroid_llvm INTERFACE)
target_include_directories(toroid_llvm SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(toroid_llvm INTERFACE ${TOROID_LLVM})
target_compile_definitions(toroid_llvm INTERFACE TOROID_VERSION="${PROJECT_VERSION}")

file(GLOB command_sources CONFIGURE_DEPENDS commands/*.cpp)
add_library(toroid_commands STATIC ${command_sources})
target_include_directories(toroid_commands PUBLIC .)
target_link_libraries(toroid_commands PUBLIC toroid_plan toroid_llvm)
set_target_properties(toroid_commands PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(toroid_frontend OBJECT ${frontend_sources})
target_include_directories(toroid_frontend PRIVATE .)
target_link_libraries(toroid_frontend PRIVATE toroid_llvm)
target_precompile_headers(toroid_frontend PRIVATE <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h> <clang/Lex/Preprocessor.h>)
target_compile_definitions(toroid_frontend PRIVATE
  TOROID_CLANG_PATH="${llvm_bindir}/clang" TOROID_CLANG_RESOURCE_DIR="${llvm_libdir}/clang/19")

file(GLOB stage_sources CONFIGURE_DEPENDS
  poly/*.cpp model/*.cpp analysis/*.cpp mapping/*.cpp transfers/*.cpp local/*.cpp emit/*.cpp report/*.cpp
  driver/*.cpp)
add_library(toroid_compiler STATIC ${stage_sources} $<TARGET_OBJECTS:toroid_frontend>)
include(${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
target_include_directories(toroid_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(toroid_compiler PRIVATE <isl/cpp.h> <algorithm> <map> <set> <llvm/ADT/StringExtras.h>)

# libLLVM exports Polly's own isl, which stores integers differently. Ours is linked statically
# and hidden from it. All of ours is linked, so it wins whatever the order of the libraries.
target_link_libraries(toroid_compiler PUBLIC toroid_plan ${TOROID_GMP} ${TOROID_CLANG_CPP} toroid_commands)
target_include_directories(toroid_compiler PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_options(toroid_compiler INTERFACE
  LINKER:--exclude-libs,libisl.a,--whole-archive,${TOROID_ISL},--no-whole-archive)
# isl's calls of these GMP functions go to poly/numbers.cpp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS poly/numbers.cpp)
file(STRINGS poly/numbers.cpp shortcuts REGEX "^(SHORTCUT|ARITHMETIC|COMPARISON)")
list(TRANSFORM shortcuts REPLACE "^[A-Z]+.([a-z_]+),.*" "LINKER:--wrap=__gmpz_\\1")
target_link_options(toroid_compiler INTERFACE ${shortcuts})
set_source_files_properties(poly/numbers.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
# The translator's time goes to Clang and isl; this halves the time to build it.
foreach(target toroid_frontend toroid_compiler)
  target_compile_options(${target} PRIVATE $<$<OR:$<CONFIG:Release>,$<CONFIG:>>:-O1>)
endforeach()
