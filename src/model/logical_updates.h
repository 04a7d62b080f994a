#pragma once

#include "model/program.h"

namespace toroid {

/// An assignment that joins a truth value to its own target, with `&&` or `||`.
struct LogicalUpdate {
  Op op = Op::And;
  /// Both are Bool.
  ExprPtr term;
  ExprPtr old;
  /// The program evaluates the term only while the old value leaves the result open.
  bool is_lazy = false;
};

/// Recognises `x = x && a && b`, `x = a || x`, and `x &= a` for a bool. The term does not read x.
std::optional<LogicalUpdate> find_logical_update(const Node& node);

/// Whether `with_wrapping(expr)` is defined for all values of the elements that it reads, and
/// leaves errno alone. It can then be computed where the program skips it.
bool is_total(const ExprPtr& expr);

/// `expr`, with signed integers that wrap round instead of overflowing.
ExprPtr with_wrapping(const ExprPtr& expr);

/// Whether computing `expr` may raise a floating-point exception.
bool may_raise(const ExprPtr& expr);

}  // namespace toroid
