#pragma once

#include "mapping/mapping.h"

namespace toroid {

enum class Torus : std::uint8_t {
  Ring,  ///< Rows stay and columns rotate. Each sum keeps its order.
  Grid,  ///< Rows and columns stay and the sum rotates, as in Cannon's algorithm.
};

/// Searches for a modular mapping of one contraction, inside `depth` sequential loops, under which
/// its result stays in place. On success, the operands that move get variables of their own in
/// `scop`. Throws Refusal if no mapping keeps the statement's dependences `edges`.
Phase rotate(Scop& scop, int statement, const std::vector<Edge>& edges, int depth, Torus torus,
             bool reassociate);

}  // namespace toroid
