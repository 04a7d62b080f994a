#include "runtime/loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "toroid/runtime.h"

namespace toroid::runtime {
namespace {

bool imports_mpi_init(const link_map& module) {
  constexpr std::array<std::string_view, 6> kNames{"MPI_Init",      "MPI_Init_thread",
                                                   "mpi_init_",     "mpi_init_thread_",
                                                   "mpi_init_f08_", "mpi_init_thread_f08_"};
  const auto* symbols = table_of<ElfW(Sym)>(module, DT_SYMTAB);
  const char* names = table_of<char>(module, DT_STRTAB);
  const auto is_import = [&](const ElfW(Rela) & relocation) {
    const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    return symbol.st_shndx == SHN_UNDEF && std::ranges::count(kNames, names + symbol.st_name) > 0;
  };
  return std::ranges::any_of(table_of<ElfW(Rela)>(module, DT_JMPREL, DT_PLTRELSZ), is_import) ||
         std::ranges::any_of(table_of<ElfW(Rela)>(module, DT_RELA, DT_RELASZ), is_import);
}

}  // namespace

std::optional<long> launched_rank() {
  if (std::getenv(kInsideJob) == nullptr)
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
      if (const char* rank = std::getenv(name)) return std::atol(rank);
  return {};
}

bool program_starts_mpi() {
  if (toroid_library_mode != nullptr) return true;
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    std::string_view name = module->l_name;
    name.remove_prefix(name.rfind('/') + 1);
    // MPI's bindings for other languages import it, whether or not the program uses them.
    if (!name.starts_with("libmpi") && !name.starts_with("libtoroid_runtime") &&
        imports_mpi_init(*module))
      return true;
  }
  return false;
}

const link_map* module_at(const void* address) {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(address, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  return module;
}

ElfW(Addr) entry_of(const link_map& module, int tag) {
  for (const ElfW(Dyn)* entry = module.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

}  // namespace toroid::runtime
