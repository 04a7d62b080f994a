#pragma once

#include "model/program.h"

namespace toroid {

/// C, at the call site, for a value that does not change in the region. The original loops might
/// never have computed it, so it neither divides by zero nor reads through a null pointer.
std::string print_invariant(const std::vector<Variable>& variables, const ExprPtr& value);

}  // namespace toroid
