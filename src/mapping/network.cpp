#include "mapping/network.h"

#include <algorithm>

namespace toroid {

std::vector<Cell> cells_of(const SystolicArray& array, const isl::set& iterations) {
  const std::vector<isl::aff> counters = poly::counters_of(iterations);
  std::vector<Cell> cells;
  const isl::map allocation =
      poly::graph(iterations, {poly::weighted_sum(array.allocation[0], counters),
                               poly::weighted_sum(array.allocation[1], counters)});
  for (const poly::Row& cell : poly::points_of(allocation.range()))
    cells.push_back({cell[0], cell[1]});
  return cells;
}

Network form_network(const std::vector<Cell>& cells, const poly::Matrix& links,
                     const std::function<int(const Cell&)>& piece_of) {
  Network network;
  for (const Cell& cell : cells) {
    const int from = piece_of(cell);
    ++network.supernodes[from];
    for (const poly::Row& link : links) {
      const Cell neighbour{cell[0] + link[0], cell[1] + link[1]};
      if (!std::ranges::binary_search(cells, neighbour)) continue;
      ++network.edges;
      if (const int to = piece_of(neighbour); to != from) ++network.superedges[{from, to}];
    }
  }
  return network;
}

}  // namespace toroid
