#pragma once

#include "emit/definitions.h"
#include "emit/statements.h"

namespace toroid {

/// Prints one box of a contraction: passes that fit the caches, packing of the operands, and
/// register tiles. Each element still gets its terms in the source's order.
///
/// The counters of the loops around the box must be in scope. Uses scratch slots from `first_slot`
/// on.
void print_contraction(Code& code, Definitions& definitions, const Scop& scop, const Task& task,
                       const StatementPrinter& printer, int first_slot);

}  // namespace toroid
