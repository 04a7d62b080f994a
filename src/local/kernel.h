#pragma once

#include "analysis/contraction.h"
#include "analysis/reductions.h"
#include "mapping/mapping.h"

namespace toroid {

/// How fast a statement can go where the schedule puts it.
enum class Pace : std::uint8_t { Scalar, Vector, RegisterTile };

/// A loop that is cut into strips, with the loop within a strip moved innermost.
struct Strip {
  int level = 0;
  int width = 0;
};

/// A leaf of a kernel's schedule. Its instances have the statement's counters, and with `strip` the
/// number of the strip as one more.
struct Task {
  int statement = 0;
  isl::set instances;
  std::optional<Strip> strip;
  /// With one of these, each instance is a whole box of the statement. The box's loops are then 0
  /// in `instances`.
  std::optional<Contraction> contraction;
  std::optional<Reduction> reduction;
  bool holds_sums = false;
  /// The first and last counter of each loop of that box.
  std::map<int, std::pair<isl::pw_aff, isl::pw_aff>> box;
};

/// How a block stores a private variable. One copy serves, unless the schedule interleaves the
/// iterations of some of its loops; those loops then become subscripts.
struct Scratch {
  std::set<int> levels;
  /// If not 0, a last subscript picks one of so many lanes of a strip.
  int lanes = 0;
  /// The first and last value of each subscript, without the lane.
  std::vector<std::pair<isl::pw_aff, isl::pw_aff>> bounds;
};

/// The strip of `task`, if only the lane tells its iterations' copies of `variable` apart.
std::optional<Strip> strip_across(const Variable& variable, const Scratch& scratch,
                                  const Task& task);

/// The blocks that hold part of a contraction, and those in which it is a whole box. The halves of
/// any other may do better.
struct Ragged {
  isl::set busy;
  isl::set boxed;
};

/// The code of one phase for any block, with bounds lo0, hi0, ... at time t0, t1, ...
struct Kernel {
  /// Its marks are hints and conditions; see schedule_tree.h.
  isl::schedule schedule;
  isl::set context;
  std::map<std::string, Task> tasks;
  std::map<int, Scratch> scratch;
  std::map<int, Pace> paces;
  std::vector<Ragged> ragged;
};

/// Orders the instances of a block for one thread: contractions become register tiles, and the
/// loop that vectorises best moves innermost. Without `tuned`, the text's order stays.
Kernel schedule_kernel(const Mapping& mapping, const Phase& phase, bool tuned);

}  // namespace toroid
