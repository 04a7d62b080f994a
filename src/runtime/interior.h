#pragma once

#include "runtime/exchange.h"

namespace toroid::runtime {

/// A large part of `block` that touches nothing in `sections`, and so can be computed while they
/// travel. Empty if there is none.
plan::Box find_interior(const plan::Phase& phase, plan::Symbols symbols, const plan::Box& block,
                        const std::vector<Section>& sections);

/// The rest of `block`, as boxes.
std::vector<plan::Box> rim_of(plan::Box block, const plan::Box& interior, int axes);

}  // namespace toroid::runtime
