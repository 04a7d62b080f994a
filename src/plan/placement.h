#pragma once

// Who owns which part of a space: a phase's virtual processors, or an array's elements. Block,
// cyclic, block-cyclic, modular and replicated layouts are all one kind of value.

#include <memory>
#include <optional>

#include "plan/grid.h"
#include "plan/set.h"

namespace toroid::plan {

/// Part `index` of `count` nearly equal parts of `range`.
Range even_part(Range range, long index, long count);

/// An axis in consecutive cells, some of which may be empty.
class Cuts {
 public:
  Cuts() = default;
  /// Where each cell starts, and where the last one ends.
  explicit Cuts(std::vector<long> starts);
  /// Cells of one size, apart from the last.
  Cuts(Range range, long size) : range_(range), size_(size) {}

  static Cuts even(Range range, long count);

  [[nodiscard]] Range range() const { return range_; }
  [[nodiscard]] long count() const;
  /// The size of all cells, if they were made with one; otherwise 0.
  [[nodiscard]] long size() const { return size_; }
  /// The points of all `cells`.
  [[nodiscard]] Range span(Range cells) const;
  [[nodiscard]] Range cell(long index) const { return span({index, index}); }
  /// Requires: `point` is in the range.
  [[nodiscard]] long cell_of(long point) const;

  /// The points of `range` in cell `first`, in the one `period` cells later, and so on.
  [[nodiscard]] long points_in(long first, long period, Range range) const;

  friend bool operator==(const Cuts&, const Cuts&) = default;

 private:
  Range range_ = kNoRange;
  long size_ = 0;
  std::vector<long> starts_;
};

/// A grid whose places may be taken by ranks in any order.
class Seating {
 public:
  Seating() = default;
  explicit Seating(Grid grid) : grid_(grid) {}
  /// `ranks` is a permutation: the rank that takes the place of each.
  Seating(Grid grid, std::vector<int> ranks);

  [[nodiscard]] Grid grid() const { return grid_; }
  [[nodiscard]] bool is_relabelled() const { return labels_ != nullptr; }
  [[nodiscard]] Position position_of(int rank) const {
    return grid_.position_of(labels_ ? labels_->places[rank] : rank);
  }
  [[nodiscard]] int rank_at(const Position& at) const {
    return labels_ ? labels_->ranks[grid_.rank_at(at)] : grid_.rank_at(at);
  }

  /// The ranks whose position differs from `at` only in the dimensions of the bit mask `along`.
  [[nodiscard]] std::vector<int> line(Position at, unsigned along) const;

  friend bool operator==(const Seating& left, const Seating& right);

 private:
  struct Labels {
    std::vector<int> ranks;
    std::vector<int> places;
  };
  Grid grid_;
  std::shared_ptr<const Labels> labels_;
};

/// The number of a cell along each axis of a placement.
using Cell = std::array<long, kGridDimensions>;

using Matcher = std::function<bool(const Box&)>;

struct Placement {
  struct Axis {
    /// Which side of a Box it is.
    int side = 0;
    Cuts cuts;
    friend bool operator==(const Axis&, const Axis&) = default;
  };

  /// One dimension of the grid falls into `copies` equal spans. In each, a cell lies at
  /// `((pattern . cell + offset) mod (span * held)) / held`.
  struct Rule {
    Cell pattern{};
    long offset = 0;
    long held = 1;
    long copies = 1;
    friend bool operator==(const Rule&, const Rule&) = default;
  };

  Seating seating;
  /// Without any, the whole space is one cell.
  std::vector<Axis> axes;
  std::array<Rule, kGridDimensions> rules;

  /// Adds an axis whose cells are dealt out in turn along `dimension`.
  void fold(int side, Cuts cuts, int dimension);

  /// Gives every rank along `dimension` a copy of the same cells.
  void replicate(int dimension) { rules[dimension] = {.copies = seating.grid().side(dimension)}; }

  [[nodiscard]] long span(int dimension) const {
    return seating.grid().side(dimension) / rules[dimension].copies;
  }
  [[nodiscard]] Box block(const Cell& cell) const;
  /// Requires: `point` is in the range of each axis.
  [[nodiscard]] Cell cell_at(const long* point) const;

  /// The owner of `cell`; of several, the one that is level with `near`.
  [[nodiscard]] int owner(const Cell& cell, int near) const;
  [[nodiscard]] std::vector<int> owners(const Cell& cell) const;

  /// Whether `rank` comes first among those that have the same cells.
  [[nodiscard]] bool is_first_copy(int rank) const;

  /// The cells of `rank` that are not empty, in ascending order.
  [[nodiscard]] std::vector<Cell> cells_of(int rank) const;
  /// One of its cells, empty or not, for each set of cells that repeats with the grid's period.
  [[nodiscard]] std::vector<Cell> first_cells_of(int rank) const;
  /// After how many cells along an axis the owners repeat.
  [[nodiscard]] long period(std::size_t axis) const;

  /// The cells in ascending order for whose block `matches` holds. It must hold for a box if it
  /// holds for a part of it; the search then takes time in step with the answer.
  [[nodiscard]] std::vector<Cell> find_cells(const Matcher& matches) const;

  /// Likewise, but gives up once more than `most` parts of the space match.
  [[nodiscard]] std::optional<std::vector<Cell>> find_few_cells(const Matcher& matches,
                                                                std::size_t most) const;

  /// The number of points of `box` that `rank` owns, counting the first `dimensions` sides.
  [[nodiscard]] double volume_of(int rank, const Box& box, int dimensions) const;

  friend bool operator==(const Placement&, const Placement&) = default;
};

}  // namespace toroid::plan
