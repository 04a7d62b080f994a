#pragma once

#include "random/builder.h"

namespace toroid::random {

/// Loops of a kind that real programs have, and that toroid has tuned code for: a contraction, a
/// stencil, a wavefront, a factorisation, a batch of small problems, a reduction or a gather.
Block known_shape(Builder& builder);

}  // namespace toroid::random
