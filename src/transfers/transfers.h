#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// Elements of one variable, as a function of the sizes, the time (t0, t1, ...), this block
/// (lo0, hi0, ...) and the receiver's block (to_lo0, to_hi0, ...).
struct Elements {
  int variable = 0;
  isl::set set;
  /// The phase whose block receives them; none for rank 0.
  std::optional<int> to;
};

/// What one block of a phase holds and moves. All sets are exact.
struct Transfers {
  /// Everything that it touches, at any time.
  std::vector<Elements> holds;
  /// From rank 0, before the region: the values that it reads and the region has not written.
  std::vector<Elements> entry;
  /// To rank 0, after the region: the final values that it writes.
  std::vector<Elements> exit;
  /// After each run of the phase: the values that later runs of phases read.
  std::vector<Elements> sends;
  /// After each step of a pipeline: the values that other blocks read in the same run.
  std::vector<Elements> streams;
  /// For each operand that rotates, the piece that goes with one block of the rotating axis.
  std::vector<Elements> pieces;
};

/// Plans the transfers of each phase from exact dataflow.
///
/// A value leaves right after the phase that writes it, and lands in the reader's own copy of the
/// array. That is safe because the order of the phases keeps all dependences: at that moment every
/// read of the element's older value has happened, and the next write follows this value's reads.
///
/// Example: b[i] = a[i - 1] after a phase that writes a[i] gives
///   sends = { a[x] : lo0 <= x <= hi0 and to_lo0 - 1 <= x < to_hi0 }.
std::vector<Transfers> plan_transfers(const Mapping& mapping);

}  // namespace toroid
