// The loader starts this library before all others (-z initfirst). On a rank that will park, it
// starts the runtime out of turn, so that no constructor of the program's libraries runs there.
//
// Rank 0 keeps the usual order. MPI adds libraries to the global scope as it starts, and glibc
// would then run past the end of its list of constructors if this one returned.

#include <dlfcn.h>
#include <unistd.h>

#include "runtime/loader.h"

namespace toroid::runtime {
namespace {

const link_map* module_with(const char* symbol) { return module_at(dlsym(RTLD_DEFAULT, symbol)); }

/// Opening a library that is loaded runs the constructors of its dependencies and then its own.
void start_library_with(const char* symbol) {
  if (const link_map* module = module_with(symbol); module != nullptr && *module->l_name != '\0')
    dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
}

__attribute__((constructor)) void park_early(int count, char** arguments, char** environment) {
  // The C library has started already if the runtime comes by dlopen.
  if (environ != nullptr) return;
  environ = environment;
  if (launched_rank().value_or(0) == 0 || program_starts_mpi()) return;

  // dlopen gives constructors the arguments that the C library got from its own.
  using Constructor = void (*)(int, char**, char**);
  for (const Constructor constructor :
       table_of<Constructor>(*module_with("gnu_get_libc_version"), DT_INIT_ARRAY, DT_INIT_ARRAYSZ))
    constructor(count, arguments, environment);
  // An allocator, a profiler or another OpenMP or math library may stand in for the runtime's own.
  for (const char* symbol :
       {"malloc", "exp", "omp_get_max_threads", "MPI_Init_thread", "toroid_run"})
    start_library_with(symbol);
}

}  // namespace
}  // namespace toroid::runtime
