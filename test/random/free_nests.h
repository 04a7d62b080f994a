#pragma once

#include "random/builder.h"

namespace toroid::random {

/// Loops of no particular kind: imperfect, triangular, strided or downward, with conditions,
/// temporaries and odd subscripts.
Block free_nest(Builder& builder);

/// Changes one loop, subscript or statement, so that a known shape just misses its pattern.
void disturb(Builder& builder, Block& block);

}  // namespace toroid::random
