#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// Elements of one variable, as a function of the sizes, the time (t0, t1, ...), this block
/// (lo0, hi0, ...) and the receiver's block (to_lo0, to_hi0, ...).
struct Elements {
  int variable = 0;
  isl::set set;
  /// The phase whose block receives them, if they go to one.
  std::optional<int> to;
};

/// What one block of a phase holds and moves. All sets are exact.
struct Transfers {
  /// Everything that it touches, at any time.
  std::vector<Elements> holds;
  /// Before the region: the values that it reads and the region has not written.
  std::vector<Elements> entry;
  /// After the region: the final values that it writes.
  std::vector<Elements> exit;
  /// After each run of the phase: the values that later runs of phases read.
  std::vector<Elements> sends;
  /// After each step of a pipeline: the values that other blocks read in the same run.
  std::vector<Elements> streams;
  /// For each array that travels, the piece that goes with one block of the axes.
  std::vector<Elements> pieces;
};

/// Plans the transfers of each phase from exact dataflow, and then those of each carried array's
/// home. An access through a piece counts as made where the piece starts and ends.
///
/// A value leaves right after the phase that writes it, and lands in the reader's own copy of the
/// array. That is safe because the order of the phases keeps all dependences: at that moment every
/// read of the element's older value has happened, and the next write follows this value's reads.
///
/// Example: b[i] = a[i - 1] after a phase that writes a[i] gives
///   sends = { a[x] : lo0 <= x <= hi0 and to_lo0 - 1 <= x < to_hi0 }.
std::vector<Transfers> plan_transfers(const Mapping& mapping);

/// The same with only `holds`, for a mapping that never leaves one rank.
std::vector<Transfers> holdings(const Mapping& mapping);

/// Only the `sends` and `streams` that some of the mapping's Dependences::values cause.
std::vector<Transfers> plan_flows(const Mapping& mapping, const isl::union_map& values);

}  // namespace toroid
