#pragma once

// Library functions that kernels can do on vectors, without a call.

#include "model/scop.h"

namespace toroid {

/// Whether it calls `abs`, `fabs` or one of their kin.
bool is_absolute_value(const Expr& expr);

/// Whether it calls `fmin` or `fmax`, for floats or doubles.
bool is_extreme_call(const Expr& expr);

/// "<" for such a call of `fmin`, and ">" for one of `fmax`.
std::string comparison_of(const Expr& call);

bool has_only_literals(const ExprPtr& value);

/// Whether comparisons can stand in for all such calls in `statement`. Which of two different zeros
/// a call returns changes with the optimiser's choices, unless one is a constant. So each needs a
/// constant operand, or two without a sign.
bool can_inline_extremes(const Statement& statement);

}  // namespace toroid
