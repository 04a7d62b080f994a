#pragma once

#include "plan/turning.h"

namespace toroid::plan {

/// How a plan is to be folded.
struct Shape {
  Grid grid;
  /// Axes are dealt out in blocks of this size, or with 0 cut into one block for each rank.
  long cyclic = 0;
};

/// Totals of one phase over a whole call.
struct Load {
  /// The range of each axis.
  Box range = kNoBox;
  double seconds = 0;
  /// Of scalar code, vector loops and register tiles.
  std::array<double, 3> seconds_by_pace{};
  double bytes = 0;
  double runs = 0;
  /// A block needs this many points of the axes for each thread that is to pay.
  long points_per_thread = 1;
};

/// The work of the instances of `phase` that lie in `block`, on one core.
Load measure(const Phase& phase, const Symbols& symbols, const Box& block = {});

/// Whether all that a pipeline passes on comes from blocks that the time picks, as a pivot row
/// does. A rank then works on one run while the ranks before it work on the next, and needs no
/// steps.
bool passes_only_pivots(const Phase& phase);

/// The blocks of each phase of a plan, for given sizes and shape. Blocks along an axis have equal
/// work, and phases whose axes have about the same range share their cuts, so that data stays put.
/// A phase with fewer axes than the grid leaves ranks idle.
class Folding {
 public:
  Folding(const Plan& plan, const Symbols& symbols, Shape shape);

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Grid grid() const { return shape_.grid; }
  [[nodiscard]] const Load& load(int phase) const { return phases_[phase].load; }
  [[nodiscard]] const Placement& placement(int phase) const { return phases_[phase].placement; }
  /// Requires a modular phase, and more than one rank.
  [[nodiscard]] const Turning& turning(int phase) const { return *phases_[phase].turning; }
  /// Whether some axis has more work at one end than at the other.
  [[nodiscard]] bool is_uneven() const { return is_uneven_; }

  /// The blocks of `rank`, in ascending order. None is empty.
  [[nodiscard]] std::vector<Box> blocks(int phase, int rank) const;

  /// The steps for each block of a pipeline whose axes now span `extent`.
  [[nodiscard]] long pipeline_steps(int phase, const Box& extent, int threads) const;

  /// These replace the folding's own choice. A turning also places its operands' home phases.
  void place(int phase, Placement placement);
  void place(int phase, const Turning& turning);

 private:
  struct Folded {
    Load load;
    Placement placement;
    std::shared_ptr<const Turning> turning;
  };

  void cut_dimension(const Symbols& symbols, int dimension);

  const Plan* plan_;
  Shape shape_;
  std::vector<Folded> phases_;
  bool is_uneven_ = false;
};

}  // namespace toroid::plan
