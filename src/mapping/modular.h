#pragma once

// Modular time-space mappings (Lee and Fortes): iteration j runs at time t on processor x, with
// (t, x) = T j mod m.

#include <functional>

#include "poly/isl.h"

namespace toroid {

/// Element y of an array is on processor (pattern y + move t) mod m at time t.
struct Layout {
  poly::Matrix pattern;
  poly::Row move;
};

/// The layout under which the access y = F j always meets its iteration, given the inverse of T:
/// pattern^-1 = F T^-1[:, 1...] and move = -pattern F T^-1[:, 0]. Nothing if there is no such
/// pattern, as when the array has an element for every iteration.
std::optional<Layout> derive_layout(const poly::Matrix& access, const poly::Matrix& inverse);

/// Two iterations in the box 0 <= j < extents that get the same time and processor, if there are
/// any.
std::optional<std::pair<poly::Row, poly::Row>> find_collision(isl::ctx context,
                                                              const poly::Matrix& transform,
                                                              const poly::Row& extents,
                                                              const poly::Row& moduli);

/// Says whether a loop may have this row of T^-1, which gives it as a function of (t, x).
using RowFilter = std::function<bool(std::size_t loop, const poly::Row& row)>;

/// The inverses of all T that have entries in {-1, 0, 1}, pass `filter`, are unimodular (and so
/// injective on every cube) and move data as little as Cannon's algorithm does: along one loop,
/// with each array staying or stepping to a neighbour.
std::vector<poly::Matrix> search_mappings(std::size_t loops,
                                          const std::vector<poly::Matrix>& accesses,
                                          const RowFilter& filter);

/// "north", "south", "west", "east" or "stays". North is (-1, 0) and west is (0, -1).
std::string direction_of(const poly::Row& move);

}  // namespace toroid
