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

/// Whether computing `expr` where the program does not can neither trap nor set errno, as long as
/// the elements that it reads exist.
bool is_harmless(const ExprPtr& expr);

}  // namespace toroid
