#pragma once

// A modular mapping on an actual grid. The mapping runs on a virtual torus whose side is the least
// common multiple of the grid's, so a rank starts with several pieces of an operand that moves.

#include "plan/placement.h"
#include "plan/plan.h"

namespace toroid::plan {

/// Cuts one of a phase's axes into so many cells.
using Cutter = std::function<Cuts(int axis, long cells)>;

class Turning {
 public:
  /// `ranges` are those of the phase's axes. The rotation starts `start` steps late.
  Turning(const Turn& turn, Seating seating, const Box& ranges, const Cutter& cut, long start = 0);

  [[nodiscard]] const Turn& turn() const { return *turn_; }
  [[nodiscard]] const Seating& seating() const { return seating_; }
  [[nodiscard]] long steps() const { return steps_; }

  /// Whether each block of the sum is cut into several steps.
  [[nodiscard]] bool has_panels() const { return steps_ > side_; }

  /// The box that `rank` computes in `step`. A side may be empty, which leaves the others as they
  /// are.
  [[nodiscard]] Box block(int rank, long step) const;

  /// Covers the blocks of each rank over all steps.
  [[nodiscard]] Placement work() const;

  /// Where an operand lies before the first step, and a result after the last.
  [[nodiscard]] Placement home(const Operand& operand, const Route& route) const;

  /// The steps after which a neighbour needs the piece that a rank has now.
  [[nodiscard]] long delay(const Route& route) const;

 private:
  const Turn* turn_;
  Seating seating_;
  long side_;
  long copies_ = 1;
  long steps_;
  long start_;
  /// Of each axis: the cells that it has on the torus, and those that the steps go through.
  std::vector<Cuts> cells_;
  std::vector<Cuts> panels_;
};

}  // namespace toroid::plan
