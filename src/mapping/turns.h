#pragma once

// The classical ways to run a product, as modular mappings of its three axes (rows, columns, sum).

#include <map>

#include "mapping/modular.h"
#include "plan/plan.h"

namespace toroid {

/// An array that a statement reuses along one of its axes.
struct Reuse {
  int axis = 0;
  bool is_result = false;
};

/// The mapping with this inverse of T, with a route for each array. Nothing if some array can
/// neither shift nor be broadcast, or if the result would have to be.
std::optional<plan::Turn> derive_turn(const poly::Matrix& inverse,
                                      const std::vector<Reuse>& arrays);

/// The mapping under which all axes but the last stay in place, and no two ranks need the same
/// piece at once: a ring for two axes, and Cannon's algorithm for three.
plan::Turn skewed_turn(int axes, const std::vector<Reuse>& arrays);

/// By strategy. Without `may_reorder`, only those that keep the order of the sum. With
/// `takes_any_layout`, cannon has a turn for each triple of layouts that some mapping accepts.
std::map<std::string, std::vector<plan::Turn>> product_turns(const std::vector<Reuse>& arrays,
                                                             bool may_reorder,
                                                             bool takes_any_layout);

}  // namespace toroid
