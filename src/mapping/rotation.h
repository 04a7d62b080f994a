#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// Which modular mappings to look for.
struct Torus {
  enum class Kind : std::uint8_t {
    Ring,   ///< Rows stay and columns rotate.
    Grid,   ///< Cannon's algorithm and its relatives, over rows, columns and a sum.
    Given,  ///< The user's own.
  };
  Kind kind = Kind::Ring;
  /// For Grid: the arrays may come in any layout, so offer all that are as cheap as Cannon's.
  bool takes_any_layout = false;
  /// For Given: T, over the statement's outer loops.
  poly::Matrix transform;
};

/// The loops that such a mapping would run over; none if the statement is not of its form.
std::vector<int> rotating_loops(const Scop& scop, int statement, int depth, const Torus& torus);

/// Finds the modular mappings of one statement inside `depth` sequential loops. The arrays that
/// travel get variables of their own in `scop`. Throws Refusal if no mapping keeps the statement's
/// dependences `edges`.
Phase rotate(Scop& scop, int statement, const std::vector<Edge>& edges, int depth,
             const Torus& torus, bool reassociate);

/// Why the terms of the statement's updates must stay in order, if they must.
std::optional<Refusal> why_ordered(const Statement& statement, bool reassociate);

}  // namespace toroid
