#pragma once

// Whole-program mode: rank 0 runs the program, and summons the other ranks for each region.

#include "runtime/region.h"
#include "runtime/storage.h"

namespace toroid::runtime {

/// On rank 0: runs one call on the decision's grid and returns each rank's counters. `storage` has
/// the arguments. Requires Job::ranks_mutex.
std::vector<Counters> run_together(toroid_region* region, const Decision& decision,
                                   const plan::Symbols& sizes, std::vector<Storage>& storage);

/// On the other ranks: answers each summons, and returns when rank 0 calls dismiss.
void serve();
void dismiss();

}  // namespace toroid::runtime
