#pragma once

#include "emit/definitions.h"
#include "transfers/transfers.h"

namespace toroid {

/// Defines the toroid_program of a mapping and returns its name: the sequential loops, with each
/// phase's computing, exchanges and shifts inside them.
std::string define_program(Definitions& definitions, const Mapping& mapping,
                           const std::vector<Transfers>& transfers, const std::vector<int>& stored);

}  // namespace toroid
