#pragma once

#include "cost/choices.h"
#include "cost/fitting.h"

namespace toroid::cost {

/// The plan at `place` in the ranking, for a call on all ranks whose arrays start and end in
/// `layouts`, with its phases placed to suit them.
std::pair<Choice, plan::Folding> choose_for_layouts(const plan::Region& region,
                                                    const plan::Symbols& sizes,
                                                    const Layouts& layouts, const Machine& machine,
                                                    const Wishes& wishes, long place);

}  // namespace toroid::cost
