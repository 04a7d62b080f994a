#pragma once

#include "local/kernel.h"

namespace toroid {

/// An isl schedule that is built from the leaves up, with the instance sets below it.
struct Subtree {
  isl::schedule schedule;
  std::vector<isl::set> leaves;
};

Subtree leaf(const isl::set& instances);

/// Requires at least one part.
Subtree sequence(const std::vector<Subtree>& parts);

/// `body`, for these values of the parameters only. The code tests them once, outside its loops.
Subtree when(const isl::set& parameters, const Subtree& body);

enum class LoopKind : std::uint8_t {
  Outer,
  Innermost,    ///< Split where its statements' ranges differ, so that its body tests nothing.
  Independent,  ///< Innermost, and free of dependences.
};

/// A loop around `body` over dimension `position` of each leaf; -1 is the last dimension.
Subtree loop_over(const Subtree& body, int position, bool counts_down, LoopKind kind);

/// A loop around `body` over `inner + slope * outer`, for dimension `outer` and the next one.
Subtree loop_over_waves(const Subtree& body, int outer, int slope);

}  // namespace toroid
