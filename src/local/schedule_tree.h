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

/// `body`, except for these values of the parameters. They are the data of a mark, hidden from isl,
/// which would write the loops anew for each way to be outside them.
Subtree unless(const isl::set& parameters, const Subtree& body);

/// What the compiler is told about a loop. It is the data of a mark directly above the loop.
struct LoopHint {
  /// No dependence joins its iterations. Any other loop with a hint is unrolled.
  bool is_independent = false;
  /// If not 0, the loop mostly has this many iterations, and gets a copy for that case.
  int usual_count = 0;
};

enum class LoopKind : std::uint8_t {
  Outer,
  Unrolled,     ///< Has a few iterations, and always the same.
  Innermost,    ///< Split where its statements' ranges differ, so that its body tests nothing.
  Independent,  ///< Free of dependences, and innermost once the loops in it are unrolled.
};

/// A loop around `body` over dimension `position` of each leaf; -1 is the last dimension.
Subtree loop_over(const Subtree& body, int position, bool counts_down, LoopKind kind,
                  int usual_count = 0);

/// So many rows of a recurrence advance together, each while the others wait for their results.
constexpr int kWavefrontRows = 12;

/// For dimension `outer` and the next one, a loop over `inner + slope * outer` around a loop over
/// `outer`, around `body`.
Subtree loop_over_waves(const Subtree& body, int outer, int slope);

/// Gives the waves that have all their rows a loop of their own, with the rows unrolled. No loop
/// can go round `schedule` afterwards.
isl::schedule with_full_waves_apart(const isl::schedule& schedule);

}  // namespace toroid
