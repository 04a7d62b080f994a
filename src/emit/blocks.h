#pragma once

#include "emit/code.h"
#include "model/program.h"

namespace toroid {

/// Adds C for `block`, with `print` for its expressions.
void print_nodes(Code& code, const Block& block,
                 const std::function<std::string(const ExprPtr&)>& print);

}  // namespace toroid
