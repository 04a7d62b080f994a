#pragma once

// How the process was launched and what it has loaded. It is also part of src/early, so it may use
// no library but C's.

#include <link.h>

#include <optional>
#include <span>

namespace toroid::runtime {

/// Set by a rank, so that a program which it starts does not take itself for one too.
constexpr const char* kInsideJob = "TOROID_INSIDE_JOB";

/// The rank that a launcher gave this process: Open MPI's, or one that speaks PMIx or PMI, as
/// Slurm's and MPICH's do.
std::optional<long> launched_rank();

/// Whether the program has library routines, or it or a library imports a function that starts MPI.
bool program_starts_mpi();

/// Null if `address` is in none.
const link_map* module_at(const void* address);

/// 0 if the module's dynamic section has no such entry.
ElfW(Addr) entry_of(const link_map& module, int tag);

template <typename Element>
const Element* table_of(const link_map& module, int tag) {
  // The loader turns only some entries from offsets into addresses.
  const ElfW(Addr) value = entry_of(module, tag);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const Element*>(value < module.l_addr ? module.l_addr + value : value);
}

template <typename Element>
std::span<const Element> table_of(const link_map& module, int tag, int size_tag) {
  return {table_of<Element>(module, tag), entry_of(module, size_tag) / sizeof(Element)};
}

}  // namespace toroid::runtime
