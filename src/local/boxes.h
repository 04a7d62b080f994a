#pragma once

#include "local/kernel.h"

namespace toroid {

/// A statement's instances in one block.
using Instances = std::map<int, isl::set>;

/// A contraction, pulled out of the loops that it shares with other statements.
struct BoxedContraction {
  Task task;
  /// Set unless all blocks allow that. In the others, the instances are not a box, they depend on
  /// each other other than through the result, or a statement cannot move before or after them as a
  /// whole.
  std::optional<isl::set> blocks;
};

/// `edges` are the dependences among `instances` within one iteration of the loops around them.
/// Statements before `statement` in the text are to run before the box, and the others after it.
/// Nothing if no block allows that.
std::optional<BoxedContraction> box_contraction(const Instances& instances,
                                                const std::vector<Edge>& edges, int statement,
                                                const Contraction& contraction);

}  // namespace toroid
