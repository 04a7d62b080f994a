#pragma once

#include "runtime/workspace.h"

namespace toroid::runtime {

/// One rank's way through one run of a pipeline: its blocks in order, each in the same steps.
class Pipeline {
 public:
  Pipeline(Workspace& workspace, int phase);

  [[nodiscard]] long steps() const { return std::ssize(cells_) * steps_; }

  /// Waits for the values that earlier blocks send in this step, and returns the box to compute.
  plan::Box begin_step(long step);
  void end_step();

 private:
  Workspace* workspace_;
  int phase_;
  plan::Box extent_;
  std::vector<plan::Cell> cells_;
  long steps_;
  long step_ = 0;
  plan::Box slice_;
};

}  // namespace toroid::runtime
