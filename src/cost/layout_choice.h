#pragma once

#include "cost/fitting.h"
#include "cost/model.h"

namespace toroid::cost {

/// Fits `folding` to the arrays' layouts where that is faster than its own balanced blocks, and
/// returns the time of a call whose arrays start and end in them.
Estimate suit_layouts(plan::Folding& folding, const plan::Symbols& sizes, const Layouts& layouts,
                      const Machine& machine);

}  // namespace toroid::cost
