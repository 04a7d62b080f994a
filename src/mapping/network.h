#pragma once

// The network of processes that a cut of a systolic array leaves.

#include <array>
#include <functional>
#include <map>

#include "mapping/systolic.h"

namespace toroid {

using Cell = std::array<long, 2>;

/// Each piece is merged into a supernode, and the edges from one piece to another into a superedge.
struct Network {
  /// The cells of each piece.
  std::map<int, long> supernodes;
  /// The edges from the first piece to the second.
  std::map<std::pair<int, int>, long> superedges;
  /// Of the whole array, cut or not.
  long edges = 0;
};

/// The cells of `array` that run any of `iterations`, a set without parameters. They are sorted.
std::vector<Cell> cells_of(const SystolicArray& array, const isl::set& iterations);

/// `cells` are sorted, and each of `links` joins every cell to the one that far away.
Network form_network(const std::vector<Cell>& cells, const poly::Matrix& links,
                     const std::function<int(const Cell&)>& piece_of);

}  // namespace toroid
