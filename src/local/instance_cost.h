#pragma once

#include "local/kernel.h"

namespace toroid {

/// What one instance of a statement costs on one core.
struct InstanceCost {
  double nanoseconds = 0;
  /// The bytes that it streams from memory, if its arrays do not fit in the cache.
  double bytes = 0;
  Pace pace = Pace::Scalar;
};

/// Whether the one sequential loop is a function of the others, as a systolic array's tick is. With
/// it, the instances would be a sparse lattice, whose volume samples cannot tell.
bool has_clock(const Statement& statement, const Phase& phase);

/// Of one instance, without vectors.
double scalar_nanoseconds(const Statement& statement);

/// For each statement of `phase`.
std::map<int, InstanceCost> instance_costs(const Scop& scop, const Phase& phase,
                                           const Kernel& kernel);

}  // namespace toroid
