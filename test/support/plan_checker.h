#pragma once

#include "plan/folding.h"
#include "support/instances.h"

namespace toroid::testing {

/// The plan of `mapping`, as the runtime would read it.
plan::Region plan_of(const Mapping& mapping);

/// Plays the plan instance by instance, with a memory for each rank that starts empty. Returns the
/// first fault, or "": an instance without exactly one owner, a read of another value than the
/// sequential one, an access outside the rank's storage, a send that meets no equal receive, or a
/// last value that does not leave exactly once.
std::string find_fault(const Mapping& mapping, const plan::Folding& folding,
                       const plan::Symbols& sizes);

}  // namespace toroid::testing
