#pragma once

#include "plan/folding.h"

namespace toroid::cost {

struct Machine {
  int ranks = 1;
  /// The threads of each rank while all are busy, and of rank 0 while it works alone.
  int threads = 1;
  int threads_alone = 1;
  /// Ranks for each core, if there are more ranks than cores.
  double crowding = 1;

  /// Of one core, on 8 bytes: in scalar code, in vector loops and in register tiles. Plans give
  /// their work in the time that it takes at these default rates.
  double scalar_operations_per_second = 4e9;
  double vector_operations_per_second = 2.5e10;
  double tile_operations_per_second = 1.25e11;

  double message_seconds = 2e-6;
  double network_bytes_per_second = 4e9;
  /// Entry and exit are slower, since they write to pages that are new.
  double border_bytes_per_second = 3e9;
  /// Of one core, from memory; and the data that stays in its caches instead.
  double memory_bytes_per_second = 2e10;
  double cache_bytes = 4e6;
  /// To start threads for one loop, and to wake the parked ranks and hear from them.
  double fork_seconds = 3e-6;
  double wake_seconds = 3e-4;
  /// The most that a rank may spend on a plan's own temporary arrays, and on all that it holds.
  double temporary_bytes = 1e9;
  double memory_bytes = 1e18;
};

struct Estimate {
  double compute_seconds = 0;
  /// Between entry and exit, waiting included.
  double exchange_seconds = 0;
  double entry_exit_seconds = 0;
  /// Of one rank, for the pieces that pass through it.
  double buffer_bytes = 0;

  [[nodiscard]] double seconds() const {
    return compute_seconds + exchange_seconds + entry_exit_seconds;
  }
};

/// The time of one call whose arrays are on rank 0, from a few sample ranks at a time in the
/// middle. Infinite if the plan needs too much memory.
Estimate estimate(const plan::Folding& folding, const plan::Symbols& sizes, const Machine& machine);

}  // namespace toroid::cost
