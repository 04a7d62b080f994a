#pragma once

// What the translator tells the runtime about a region. It needs neither MPI nor isl, so that the
// translator can run the same folding and cost model for --explain. docs/architecture.md has the
// format.

#include <algorithm>
#include <optional>
#include <span>

#include "plan/set.h"

namespace toroid::plan {

/// The TOROID_INTERFACE that the translator writes for.
constexpr int kInterface = 2;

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
  /// The plans read some elements that the program may skip.
  bool read_ahead = false;
  std::optional<int> piece_of;
  /// In a library routine, the distributed parameter that it belongs to, if any.
  std::string parameter;
  Set touches;
  Set valid;

  [[nodiscard]] int rank() const { return static_cast<int>(strides.size()); }
  [[nodiscard]] int table_rank() const { return static_cast<int>(pointers.size()); }
  [[nodiscard]] bool is_value() const {
    return strides.empty() && !written && !temporary && !piece_of;
  }
  /// Whether it is an argument that entry and exit move.
  [[nodiscard]] bool is_array_argument() const { return !is_value() && !temporary && !piece_of; }
};

struct Elements {
  int array = 0;
  /// The phase whose block receives them, if they go to one.
  int to = 0;
  Piece piece;
};

struct Work {
  long picoseconds = 0;
  long bytes = 0;
  /// 0 for scalar code, 1 for vector loops and 2 for register tiles.
  long pace = 0;
  /// The axes and then the counters of a statement's instances.
  Piece instances;
};

/// An axis that is cut up along one dimension of the grid.
struct Fold {
  int axis = 0;
  int dimension = 0;
  /// If not 0, blocks of this size are dealt out in turn.
  long cyclic = 0;
  /// If given, the blocks divide these points evenly, whatever their work.
  Set range;
};

/// An array of a modular phase that travels in pieces.
struct Operand {
  int array = 0;
  /// The phase that stands for the place where the pieces start.
  int home = 0;
  /// The axes that select a piece.
  std::vector<long> axes;
  bool is_result = false;
};

using Matrix = std::vector<std::vector<long>>;

/// How the pieces of one operand travel.
struct Route {
  enum class Kind : std::uint8_t {
    Shift,      ///< By `move` in each step, which may be not at all.
    Broadcast,  ///< To all ranks in the direction of `move`.
    Reduce,     ///< Each layer has a partial result, and the first gets their total.
  };
  Kind kind = Kind::Shift;
  /// Piece y starts at position `pattern y`.
  Matrix pattern;
  std::vector<long> move;

  /// The first dimension of the grid along which it moves.
  [[nodiscard]] int dimension() const {
    return static_cast<int>(std::ranges::find_if(move, std::identity{}) - move.begin());
  }
};

/// A modular mapping: in step t, the rank at x computes block `inverse (t, x)` of the axes.
struct Turn {
  Matrix inverse;
  /// For each operand.
  std::vector<Route> routes;
  /// Broadcasts bring all pieces at once.
  bool gathers = false;
  bool needs_square = false;
  /// Only operands move, each along one dimension, so there may be several copies of them.
  bool allows_copies = false;
};

/// An array whose subscripts are a phase's axes, so that the two can share a layout.
struct Anchor {
  int array = 0;
  /// For each subscript, its axis or -1.
  std::vector<long> axes;
  bool is_read = false;
  bool is_written = false;
};

struct Phase {
  enum class Kind : std::uint8_t { Serial, Parallel, Pipeline, Modular, Home };
  Kind kind = Kind::Serial;
  int kernel = 0;
  /// The largest side of a tile along each axis; 0 is no limit.
  std::vector<long> tile;
  /// Dimensions of the grid along which every rank does the same work.
  std::vector<long> replicated;
  std::optional<int> stepped;
  std::optional<int> contiguous;
  /// Instances along this axis update the same elements, so threads must not share it.
  std::optional<int> summed;
  bool few_tiles = false;

  std::vector<Fold> folds;
  std::vector<Anchor> anchors;
  std::vector<Work> work;
  /// The points of the axes that have instances at the current time, and the times that have any.
  Set extent;
  Set times;
  /// As in transfers/transfers.h.
  std::vector<Elements> holds, entry, exit, sends, streams, pieces;
  std::vector<Operand> operands;
  /// The mappings to choose from.
  std::vector<Turn> turns;

  [[nodiscard]] int axes() const { return static_cast<int>(tile.size()); }
};

struct Plan {
  std::string strategy;
  /// The region's arguments, then the plan's own.
  std::vector<Array> arrays;
  std::vector<Phase> phases;
  /// It differs from an earlier plan only in its turns, so on one rank it is the same.
  bool is_variant = false;
  /// On several ranks, plan/tasks.h takes the place of its folds.
  bool is_farm = false;
  /// As in Mapping.
  bool keeps_folds = false;
};

/// As in mapping/symmetries.h.
struct Symmetry {
  std::vector<std::pair<int, int>> subscripts;
  Set loops;
};

struct Region {
  std::vector<std::string> sizes;
  std::vector<bool> size_is_unsigned;
  /// The sizes for which an assumption fails.
  Set violations;
  /// The plans do floating-point operations that the program may skip.
  bool needs_traps_off = false;
  std::vector<Array> arguments;
  std::vector<Symmetry> symmetries;
  std::vector<Plan> plans;
};

/// Throws std::exception on text that the translator would not write.
Region parse_region(std::span<const std::string_view> lines);

/// The box around the elements of `array` in `list`.
Box bounding_box(const std::vector<Elements>& list, int array, const Symbols& symbols);

}  // namespace toroid::plan
