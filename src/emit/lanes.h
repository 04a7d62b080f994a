#pragma once

#include "emit/statements.h"

namespace toroid {

/// Prints one run of a floating-point reduction, with a partial result in each lane of a few
/// vectors.
///
/// A minimum or maximum keeps the source's bits: equal numbers have equal bits unless they are
/// zeros, so if the result is a zero, or no term counted, the run is done again in order.
void print_lane_reduction(Code& code, const Task& task, const StatementPrinter& printer);

/// Prints a task that holds sums: strip after strip of its row takes all its terms, in order.
void print_held_sums(Code& code, const Task& task, const StatementPrinter& printer);

}  // namespace toroid
