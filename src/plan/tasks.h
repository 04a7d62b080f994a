#pragma once

#include "plan/plan.h"

namespace toroid::plan {

/// A box of one parallel phase, which any worker of a farm can run on its own.
struct Task {
  int phase = 0;
  Box block;
};

/// The tasks into which a farm cuts the parallel phases of a plan: several for each worker, so that
/// a slow one holds up little. They depend only on the sizes and the number of workers.
class Tasks {
 public:
  Tasks(const Plan& plan, const Symbols& sizes, long workers);

  [[nodiscard]] long count() const { return count_; }
  [[nodiscard]] Task operator[](long index) const;

 private:
  struct Batch {
    int phase = 0;
    Box extent;
    /// Along each axis.
    std::vector<long> parts;
    long count = 1;
  };

  std::vector<Batch> batches_;
  long count_ = 0;
};

}  // namespace toroid::plan
