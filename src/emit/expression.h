#pragma once

#include "model/expr.h"

namespace toroid {

/// Spells the nodes that it knows, as a primary expression, and returns "" for the others.
using Speller = std::function<std::string(const Expr&)>;

/// C for `expr`, which is also C++. `speller` must know Load, Local and Affine nodes.
std::string print_expression(const ExprPtr& expr, const Speller& speller);

/// The same, in parentheses unless it binds tighter than any operator.
std::string print_operand(const ExprPtr& expr, const Speller& speller);

/// `text` in parentheses, unless it is a name or a number.
std::string parenthesised(const std::string& text);

/// "TOROID_MULTIPLY_ADD" and its like, for the three multiply-add operations.
std::string multiply_add_macro(Op op);

}  // namespace toroid
