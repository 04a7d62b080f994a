#pragma once

#include "model/inspector.h"

namespace toroid {

/// Statements for the call site that declare the inspector's results and compute them.
std::string print_inspector(const Inspector& inspector);

}  // namespace toroid
