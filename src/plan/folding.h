#pragma once

#include "plan/plan.h"

namespace toroid::plan {

/// A periodic grid of ranks. Rank r is in row r / columns.
struct Grid {
  int rows = 1;
  int columns = 1;

  [[nodiscard]] int size() const { return rows * columns; }
  [[nodiscard]] int side(int dimension) const { return dimension == 0 ? rows : columns; }
  [[nodiscard]] int coordinate(int rank, int dimension) const {
    return dimension == 0 ? rank / columns : rank % columns;
  }
  friend bool operator==(const Grid&, const Grid&) = default;
};

/// A rectangle of a grid.
using Patch = std::array<Range, 2>;

/// Totals of one phase over a whole call.
struct Load {
  /// The range of each axis.
  Box range = kNoBox;
  double seconds = 0;
  double bytes = 0;
  double runs = 0;
  /// A block needs this many points of the axes for each thread that is to pay.
  long points_per_thread = 1;
};

/// The work of the instances of `phase` that lie in `block`, on one core.
Load measure(const Phase& phase, const Symbols& symbols, const Box& block = {});

/// The blocks of each phase of a plan, for given sizes and grid. Blocks along an axis have equal
/// work, and phases whose axes have about the same range share their cuts, so that data stays put.
class Folding {
 public:
  Folding(const Plan& plan, const Symbols& symbols, Grid grid);

  [[nodiscard]] Grid grid() const { return grid_; }
  [[nodiscard]] const Load& load(int phase) const { return loads_[phase]; }

  /// The union of the blocks of `ranks`. A phase with fewer axes than the grid leaves ranks idle.
  [[nodiscard]] Box block(int phase, const Patch& ranks) const;
  [[nodiscard]] Box block(int phase, int rank) const;

  /// The ranks in ascending order for which `matches` holds. It must hold for a patch if it holds
  /// for a part of it; the search then takes time in step with the answer, not with the grid.
  [[nodiscard]] std::vector<int> find_ranks(const std::function<bool(const Patch&)>& matches) const;

  [[nodiscard]] Patch patch_of(int rank) const;

  /// The number of steps of a pipeline or rotation whose axes now span `extent`.
  [[nodiscard]] long steps(int phase, const Box& extent, int threads) const;

  /// The part of the stepped axis that `rank` works on in `step` of `steps`.
  [[nodiscard]] Range step_range(int phase, const Box& extent, int rank, long step,
                                 long steps) const;

 private:
  void cut_dimension(const Symbols& symbols, int dimension);

  const Plan* plan_;
  Grid grid_;
  std::vector<Load> loads_;
  /// For each dimension of the grid and each phase, where each block starts, and where the last
  /// ends.
  std::array<std::vector<std::vector<long>>, 2> cuts_;
};

/// Part `index` of `count` nearly equal parts of `range`.
Range even_part(Range range, long index, long count);

/// The ranks that may get elements of `list` from `rank` (`is_sender`), or send some to it.
std::vector<int> find_partners(const Folding& folding, int phase, const std::vector<Elements>& list,
                               Symbols symbols, int rank, bool is_sender, const Box& step = {});

/// Points the block symbols at one transfer. Returns false if either side has no block.
bool aim(Symbols& symbols, const Folding& folding, int phase, const Elements& elements,
         const Patch& from, const Patch& to, const Box& step = {});

}  // namespace toroid::plan
