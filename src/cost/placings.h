#pragma once

// The ways to place one phase that are worth trying, given the layouts of the arrays.

#include "cost/fitting.h"

namespace toroid::cost {

struct Placing {
  /// For a modular phase.
  std::optional<plan::Turning> turning;
  /// By position: the phase's own, and those of its operands' homes.
  std::map<int, plan::Placement> placements;
};

/// The folding's own comes first. A phase that is not modular may follow `known` layouts.
std::vector<Placing> placings_of(const plan::Folding& folding, int phase, const Layouts& layouts,
                                 const std::multimap<int, plan::Placement>& known);

/// The layout of the anchor's array under `placement`, if that cuts nothing else.
std::optional<plan::Placement> layout_under(const plan::Placement& placement,
                                            const plan::Anchor& anchor);

}  // namespace toroid::cost
