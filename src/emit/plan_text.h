#pragma once

#include "local/kernel.h"
#include "transfers/transfers.h"

namespace toroid {

/// Lines in the format that plan/plan.h reads.
using PlanText = std::vector<std::string>;

/// The sizes, guards and arguments that all candidates share.
PlanText describe_region(const Scop& scop, const std::vector<int>& arguments);

/// Opens a candidate, with the arrays of `stored` that are not arguments.
PlanText describe_mapping(const Mapping& mapping, const std::vector<int>& stored,
                          std::size_t arguments);

PlanText describe_phase(const Mapping& mapping, const Phase& phase, const Kernel& kernel,
                        std::size_t kernel_index, const Transfers& transfers);

/// These follow the phases, in this order. A variant needs only its turns.
PlanText describe_homes(const Mapping& mapping, const std::vector<Transfers>& transfers);
PlanText describe_turns(const Mapping& mapping);

}  // namespace toroid
