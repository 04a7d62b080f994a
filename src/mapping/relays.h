#pragma once

// The planner sends a value right after the phase that writes it. So a value that is to leave at
// another time gets a relay: a statement on its owner that writes it again at that time.

#include "mapping/owners.h"

namespace toroid {

/// For the values from before the region that other ranks than their owners read. Rank 0 works in
/// the program's memory, so an array that the region must not write travels as a copy.
void relay_first_values(Mapping& mapping, Ownership& owners);

/// For the values that a phase inside sequential loops writes and nothing needs until some of
/// those loops end. Returns whether there were any; the phases then no longer hold.
bool relay_for_late_readers(Mapping& mapping, Ownership& owners);

}  // namespace toroid
