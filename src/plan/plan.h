#pragma once

// What the translator tells the runtime about a region. It needs neither MPI nor isl, so that the
// translator can run the same folding and cost model for --explain. docs/architecture.md has the
// format.

#include <optional>
#include <span>

#include "plan/set.h"

namespace toroid::plan {

/// The union of its pieces, which may overlap.
using Set = std::vector<Piece>;

Box bounding_box(const Set& set, const Symbols& symbols, const Box& within = {});

struct Array {
  std::string name;
  long bytes = 0;
  /// In elements, where every rank must use this one; otherwise 0.
  std::vector<long> strides;
  /// For each subscript that selects a row: the offset of the pointer to follow after it, or -1.
  std::vector<long> pointers;
  long offset = 0;
  long family = 0;
  bool written = false;
  bool temporary = false;
  bool narrow = false;
  /// Conditions on data guard some accesses, so only the elements in `valid` are known to exist.
  bool uncertain = false;
  std::optional<int> piece_of;
  Set touches;
  Set valid;

  [[nodiscard]] int rank() const { return static_cast<int>(strides.size()); }
  [[nodiscard]] int table_rank() const { return static_cast<int>(pointers.size()); }
  [[nodiscard]] bool is_value() const {
    return strides.empty() && !written && !temporary && !piece_of;
  }
};

struct Elements {
  int array = 0;
  /// The phase whose block receives them; none for rank 0.
  std::optional<int> to;
  Piece piece;
};

struct Work {
  long picoseconds = 0;
  long bytes = 0;
  /// The axes and then the counters of a statement's instances.
  Piece instances;
};

/// An array whose pieces travel along one dimension of the grid.
struct Move {
  int array = 0;
  int along = 0;
};

struct Phase {
  enum class Kind : std::uint8_t { Serial, Parallel, Pipeline, Modular };
  Kind kind = Kind::Serial;
  int kernel = 0;
  /// The largest side of a tile along each axis; 0 is no limit.
  std::vector<long> tile;
  /// The axis on each dimension of the grid.
  std::vector<long> folded;
  std::optional<int> stepped;
  /// The rotating axis's block is this times (step, row, column), on the virtual torus.
  std::vector<long> turn;
  std::optional<int> contiguous;
  bool few_tiles = false;

  std::vector<Work> work;
  /// The points of the axes that have instances at the current time, and the times that have any.
  Set extent;
  Set times;
  /// As in transfers/transfers.h.
  std::vector<Elements> holds, entry, exit, sends, streams, pieces;
  std::vector<Move> moves;

  [[nodiscard]] int axes() const { return static_cast<int>(tile.size()); }
};

struct Plan {
  std::string strategy;
  /// The region's arguments, then the plan's own.
  std::vector<Array> arrays;
  std::vector<Phase> phases;
};

struct Region {
  std::vector<std::string> sizes;
  std::vector<bool> size_is_unsigned;
  /// The sizes for which an assumption fails.
  Set violations;
  std::vector<Array> arguments;
  std::vector<Plan> plans;
};

/// Throws std::exception on text that the translator would not write.
Region parse_region(std::span<const std::string_view> lines);

/// The box around the elements of `array` in `list`.
Box bounding_box(const std::vector<Elements>& list, int array, const Symbols& symbols);

}  // namespace toroid::plan
