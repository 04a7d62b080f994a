#pragma once

#include "analysis/dependences.h"
#include "mapping/modular.h"

namespace toroid {

/// For each statement of a group, one function of its instances for each axis.
using Coordinates = std::map<int, std::vector<isl::aff>>;

/// An operand that travels from rank to rank.
struct Carried {
  int view = 0;  ///< The variable that stands for the piece at hand.
  Layout layout;
};

/// A modular mapping of blocks: at step t, the rank at x holds block T^-1 (t, x) mod L of the axes,
/// on a torus of side L. The last axis is the one that rotates.
struct Rotation {
  poly::Matrix transform;
  poly::Matrix inverse;
  std::vector<Carried> carried;
};

/// Statements that run together, with no transfer among them unless they form a pipeline.
///
/// The axes are a space of virtual processors. A block is a box in it, and the instances of one
/// block run on one thread, in an order that keeps their dependences. Ranks and tiles are both
/// blocks.
struct Phase {
  enum class Kind : std::uint8_t {
    Serial,    ///< No axes; rank 0 runs it.
    Parallel,  ///< No dependence joins two blocks.
    Pipeline,  ///< Dependences lead only to blocks that are no lower on any axis.
    Modular,   ///< Parallel, apart from a reduction along the last axis.
  };
  Kind kind = Kind::Serial;
  Group statements;
  /// The phase runs once in each iteration of this many outer loops, which all ranks go through.
  int depth = 0;
  Coordinates coordinates;
  /// The axis that is folded onto each dimension of the rank grid.
  std::vector<int> folded;
  /// The axis that is cut into the steps of a pipeline or a rotation.
  std::optional<int> stepped;
  std::optional<Rotation> rotation;
  /// The dimension of the largest partition found, which can exceed the axes in use.
  int parallelism = 0;
  /// The axes have only a few points at typical sizes.
  bool is_narrow = false;

  [[nodiscard]] int axes() const {
    return coordinates.empty() ? 0 : static_cast<int>(coordinates.begin()->second.size());
  }
};

/// One way to run a region. Every strategy yields this value, and all later stages read only it.
struct Mapping {
  std::string strategy;
  /// The region, possibly with temporaries and statements of the strategy's own.
  Scop scop;
  Dependences dependences;
  /// In order of execution. Neighbours share the outer loops that their statements share.
  std::vector<Phase> phases;
  /// The user allows floating-point reductions to change their order.
  bool reassociates = false;
};

/// Whether `variable` lives within one block of `phase`, and so needs no storage on the rank.
inline bool is_block_private(const Variable& variable, const Phase& phase) {
  return variable.private_depth > phase.depth;
}

/// The instances of `statement` whose coordinates on `axes` lie between the parameters
/// `<prefix>lo<axis>` and `<prefix>hi<axis>`.
isl::set instances_in_block(const Scop& scop, const Phase& phase, int statement,
                            const std::vector<int>& axes, const std::string& prefix = "");

/// The instances of `statement` whose first `depth` counters equal the parameters t0, t1, ...
isl::set instances_at_time(const Statement& statement, int depth);

/// The values of the first `depth` counters for which `statement` has instances.
isl::set run_times(const Statement& statement, int depth);

/// 0, 1, ..., count - 1.
std::vector<int> first_axes(int count);

}  // namespace toroid
