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

  double message_seconds = 2e-6;
  double network_bytes_per_second = 4e9;
  /// Entry and exit are slower, since they write to pages that are new.
  double border_bytes_per_second = 2e9;
  /// Of one core, from memory; and the data that stays in its caches instead.
  double memory_bytes_per_second = 2e10;
  double cache_bytes = 4e6;
  /// To start threads for one loop, and to wake the parked ranks and hear from them.
  double fork_seconds = 3e-6;
  double wake_seconds = 3e-4;
  /// The most that a rank may spend on a plan's own temporary arrays.
  double temporary_bytes = 1e9;
};

struct Estimate {
  double compute_seconds = 0;
  /// Between entry and exit, waiting included.
  double exchange_seconds = 0;
  double entry_exit_seconds = 0;

  [[nodiscard]] double seconds() const {
    return compute_seconds + exchange_seconds + entry_exit_seconds;
  }
};

/// The time of one call, from a few sample ranks at a time in the middle. Infinite if the plan
/// needs too much memory.
Estimate estimate(const plan::Plan& plan, const plan::Symbols& sizes, plan::Grid grid,
                  const Machine& machine);

struct Choice {
  int plan = 0;
  plan::Grid grid;
  Estimate estimate;
};

enum class Policy : std::uint8_t {
  Auto,
  Always,  ///< All ranks, and not the serial plan.
  Never,   ///< Rank 0 alone.
};

/// Each plan with its best grid, the fastest first. With `shape`, a plan gets that grid, or a
/// column of as many ranks if it has only one axis to fold. Never empty.
std::vector<Choice> rank_choices(const plan::Region& region, const plan::Symbols& sizes,
                                 const Machine& machine, Policy policy,
                                 std::optional<plan::Grid> shape = {});

}  // namespace toroid::cost
