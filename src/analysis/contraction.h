#pragma once

#include "model/scop.h"

namespace toroid {

/// A statement `c = f(c, x..., y...)` in which each x is the same for all columns of c and each y
/// for all rows. Matrix products are the simplest case; f can be any arithmetic. Fields are loops.
struct Contraction {
  int rows = 0;
  int columns = 0;  ///< The last subscript of c.
  /// The loops along which c stays the same, outermost first.
  std::vector<int> summed;
  /// All others.
  std::vector<int> batch;
};

/// Looks at the loops of `statement` from `first_level` inwards. This is a test of form only:
/// x and y may be the same array as c.
std::optional<Contraction> find_contraction(const Scop& scop, const Statement& statement,
                                            int first_level);

}  // namespace toroid
