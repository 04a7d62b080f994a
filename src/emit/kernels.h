#pragma once

#include "emit/definitions.h"
#include "local/kernel.h"

namespace toroid {

/// Defines the toroid_kernel of a phase and returns its name. `stored` lists the variables of
/// toroid_frame::array.
std::string define_kernel(Definitions& definitions, const Scop& scop, const Phase& phase,
                          const Kernel& kernel, const std::vector<int>& stored);

}  // namespace toroid
