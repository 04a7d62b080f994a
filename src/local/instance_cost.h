#pragma once

#include "local/kernel.h"

namespace toroid {

/// What one instance of a statement costs on one core.
struct InstanceCost {
  double nanoseconds = 0;
  /// The bytes that it streams from memory, if its arrays do not fit in the cache.
  double bytes = 0;
};

InstanceCost instance_cost(const Scop& scop, const Phase& phase, int statement, Pace pace);

}  // namespace toroid
