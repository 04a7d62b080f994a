#pragma once

#include "analysis/dependences.h"
#include "plan/plan.h"

namespace toroid {

constexpr int kMaxPipelineAxes = 3;

/// For each statement of a group, one function of its instances for each axis.
using Coordinates = std::map<int, std::vector<isl::aff>>;

/// An array that travels from rank to rank, in pieces.
struct Carried {
  int view = 0;  ///< The variable that stands for the piece at hand.
  /// The axes that select a piece: all but the one along which the statement reuses it.
  std::vector<int> axes;
  bool is_result = false;
};

/// Modular mappings of blocks: at step t, the rank at x holds block T^-1 (t, x) mod L of the axes,
/// on a torus of side L.
struct Rotation {
  std::vector<Carried> carried;
  /// By strategy. Where one has several, the runtime takes that which fits the arrays' layouts.
  std::map<std::string, std::vector<plan::Turn>> turns;
  /// Some of the turns keep other axes in place than the phase's folds.
  bool is_open = false;
  /// For partial results: the neutral value, and the total of the Local nodes 0 and 1.
  ExprPtr identity;
  ExprPtr total;
  /// The axis along which instances update the same element, if any.
  std::optional<int> summed;
};

/// An axis that is cut up along one dimension of the rank grid. By default each rank gets one
/// block, and the blocks have equal work.
struct Fold {
  int axis = 0;
  int dimension = 0;
  /// If not 0, blocks of this size are dealt out in turn.
  long cyclic = 0;
  /// If set, the blocks divide this one-dimensional set evenly, whatever their work.
  std::optional<isl::set> range;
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
    Modular,   ///< Parallel, apart from a reduction along one axis.
  };
  Kind kind = Kind::Serial;
  Group statements;
  /// The phase runs once in each iteration of this many outer loops, which all ranks go through.
  int depth = 0;
  Coordinates coordinates;
  /// Along the other dimensions of the grid, only the first rank works.
  std::vector<Fold> folds;
  /// The axis that is cut into the steps of a pipeline.
  std::optional<int> stepped;
  std::optional<Rotation> rotation;
  /// The dimension of the largest partition found, which can exceed the axes in use.
  int parallelism = 0;
  /// The axes have only a few points at typical sizes.
  bool is_narrow = false;
  /// Dimensions of the grid along which every rank does the same work.
  std::vector<int> replicated;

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
  /// It differs from the candidate before it only in its strategy's turns.
  bool is_variant = false;
  /// Its arrays come in layouts of their own, which the phases should follow.
  bool follows_layouts = false;
  /// Its phases are independent, and their blocks go to the ranks on demand.
  bool is_farm = false;
  /// The user chose its folds. So the grid is wider than 1 along as many as it can be, and the
  /// cost model does not make them cyclic.
  bool keeps_folds = false;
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

/// Axis 0 along the rows of the grid, axis 1 along its columns, and so on.
std::vector<Fold> first_folds(int count);

std::vector<int> folded_axes(const Phase& phase);

/// The position of the phase that has `statement`.
int phase_of(const Mapping& mapping, int statement);

/// The turns of a modular phase under the mapping's strategy; none for any other phase.
std::vector<plan::Turn> turns_of(const Mapping& mapping, const Phase& phase);

/// The carried arrays of all phases in order, each with its phase.
std::vector<std::pair<int, Carried>> all_carried(const Mapping& mapping);

/// The place where the pieces of `view` start counts as a phase, numbered after the real ones.
int home_of(const Mapping& mapping, int view);

}  // namespace toroid
