#pragma once

// Whole-program mode: rank 0 runs the program, and summons the other ranks for each region.

#include "runtime/errand.h"
#include "runtime/region.h"

namespace toroid::runtime {

/// On rank 0: runs the errand and then one call on the decision's grid, and returns each rank's
/// counters. `storage` has the arguments. Requires Job::ranks_mutex.
std::vector<Counters> run_together(toroid_region* region, const Decision& decision,
                                   const plan::Symbols& sizes, std::vector<Storage>& storage,
                                   const Errand& errand);

/// On rank 0: runs an errand alone, as soon as the other ranks are free.
std::vector<Counters> run_errand(const Errand& errand);

/// Runs `action`, and ends the job with a clear message if it throws.
template <typename Action>
auto or_fail(const Action& action) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    fail("rank " + std::to_string(Job::get().rank()) + " is out of memory");
  } catch (const std::exception& problem) {
    fail(problem.what());
  }
}

/// On the other ranks: answers each summons, and returns when rank 0 calls dismiss.
void serve();
void dismiss();

}  // namespace toroid::runtime
