#pragma once

#include "local/kernel.h"

namespace toroid {

/// How a statement's accesses move with one of its loops.
struct Strides {
  int contiguous = 0;  ///< To the next element.
  int scattered = 0;   ///< Anywhere else.
};

/// Private scalars do not count: they can live in registers or in a vector.
Strides strides_along(const Scop& scop, const Statement& statement, int level);

/// Whether each iteration of loop `level` has a row of its own that an inner loop runs along.
bool streams_across_rows(const Scop& scop, const Statement& statement, int level);

/// How the runtime should cut a rank's block into tiles for its threads and caches.
struct Tiling {
  /// The largest side of a tile along each axis; 0 is no limit.
  std::vector<int> sides;
  /// The axis that runs along rows in memory, which should be cut last and at whole vectors.
  std::optional<int> contiguous;
  /// Each tile packs its operands anew, so there should be no more tiles than threads.
  bool few_tiles = false;
};

Tiling choose_tiling(const Scop& scop, const Phase& phase, const Kernel& kernel);

}  // namespace toroid
