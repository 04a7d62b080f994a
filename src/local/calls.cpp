#include "local/calls.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>

namespace toroid {
namespace {

bool has_no_sign(const ExprPtr& value) {
  return is_absolute_value(*value) ||
         (is_extreme_call(*value) && std::ranges::all_of(value->operands, has_no_sign));
}

}  // namespace

bool is_absolute_value(const Expr& expr) {
  constexpr std::array kNames{"abs", "labs", "llabs", "fabs", "fabsf", "fabsl"};
  return expr.op == Op::Call && llvm::is_contained(kNames, expr.text);
}

bool is_extreme_call(const Expr& expr) {
  constexpr std::array kNames{"fmin", "fminf", "fmax", "fmaxf"};
  return expr.op == Op::Call && llvm::is_contained(kNames, expr.text);
}

std::string comparison_of(const Expr& call) { return call.text.starts_with("fmin") ? "<" : ">"; }

bool has_only_literals(const ExprPtr& value) {
  return !any_node(value, [](const Expr& part) {
    return part.op == Op::Load || part.op == Op::Local || part.op == Op::Affine ||
           part.op == Op::Call;
  });
}

bool can_inline_extremes(const Statement& statement) {
  const auto may_tie = [](const Expr& part) {
    return is_extreme_call(part) && std::ranges::none_of(part.operands, has_only_literals) &&
           !std::ranges::all_of(part.operands, has_no_sign);
  };
  bool has_tie = false;
  for_each_statement(statement.body, [&](const Node& node) {
    for (const ExprPtr& root : {node.target, node.value, node.condition})
      has_tie = has_tie || (root && any_node(root, may_tie));
  });
  return !has_tie;
}

}  // namespace toroid
