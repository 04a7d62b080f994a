#pragma once

#include "local/kernel.h"

namespace toroid {

/// How an access moves with a loop: not at all, to the next element, or anywhere else.
enum class Stride : std::uint8_t { None, Contiguous, Scattered };

/// Private scalars do not move: they can live in registers or in a vector.
Stride stride_of(const Scop& scop, const Statement& statement, const Expr& load, int level);

/// The number of a statement's accesses that move in each way.
struct Strides {
  int contiguous = 0;
  int scattered = 0;
};

Strides strides_along(const Scop& scop, const Statement& statement, int level);

/// Whether each iteration of loop `level` has a row of its own that an inner loop runs along.
bool streams_across_rows(const Scop& scop, const Statement& statement, int level);

/// Whether loop `level` has the same few iterations in all of `instances`, as over a filter's taps.
bool is_short_loop(const isl::set& instances, int level);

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
