#pragma once

#include "model/scop.h"

namespace toroid {

/// Statements for the call site that declare the results of the region's inspectors and compute
/// them. `sizes` lists the values of its parameters, and `toroid_arguments` must be in scope.
///
/// The region may write an index array under another name before it reads it, so the values that
/// are there now may lead anywhere. An inspector therefore stops before it uses such a value, with
/// results for which the guard fails.
std::string print_inspectors(const Scop& scop, const std::string& region, const std::string& sizes);

}  // namespace toroid
