#pragma once

#include "local/kernel.h"

namespace toroid {

/// A statement's instances in one block.
using Instances = std::map<int, isl::set>;

/// A statement, pulled out of the loops that it shares with others, so that a whole box of its
/// instances can run at once.
struct Boxed {
  Task task;
  /// Set unless all blocks allow that. In the others, the instances are not a box, they depend on
  /// each other in the wrong way, or a statement cannot move before or after them as a whole.
  std::optional<isl::set> blocks;
};

/// The box spans the loops `sides`, and its instances must not depend on each other along the loops
/// `independent`. `edges` are the dependences within one iteration of the loops further out.
/// Statements before `statement` in the text are to run before the box, and the others after it.
/// Nothing if no block allows that.
std::optional<Boxed> box_statement(const Instances& instances, const std::vector<Edge>& edges,
                                   int statement, const std::vector<int>& sides,
                                   const std::vector<int>& independent);

}  // namespace toroid
