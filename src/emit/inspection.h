#pragma once

#include "model/inspector.h"

namespace toroid {

/// Statements for the call site that declare the inspector's results and compute them. The
/// statements of `gate` end in an `if` without a body, and see the results as if there were no
/// values.
std::string print_inspector(const Inspector& inspector, const std::string& gate);

}  // namespace toroid
