#include "model/logical_updates.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace toroid {
namespace {

/// Looks through the conversions that keep zero and other values apart.
ExprPtr without_widening(ExprPtr expr) {
  while (expr->op == Op::Cast && is_integer(expr->type) && is_integer(expr->operands[0]->type) &&
         (expr->type == Type::Bool ||
          size_in_bytes(expr->type) >= size_in_bytes(expr->operands[0]->type)))
    expr = expr->operands[0];
  return expr;
}

bool is_truth_of(const ExprPtr& expr, const ExprPtr& target) {
  const bool is_test =
      expr->op == Op::NotEqual && is_constant(without_widening(expr->operands[1]), 0);
  return same(without_widening(is_test ? expr->operands[0] : expr), target);
}

void collect_chain(const ExprPtr& expr, Op op, std::vector<ExprPtr>& links) {
  if (expr->op != op) return links.push_back(expr);
  for (const ExprPtr& part : expr->operands) collect_chain(part, op, links);
}

std::optional<LogicalUpdate> match_chain(const ExprPtr& chain, const ExprPtr& target) {
  std::vector<ExprPtr> links;
  collect_chain(chain, chain->op, links);
  const auto old =
      llvm::find_if(links, [&](const ExprPtr& link) { return is_truth_of(link, target); });
  if (old == links.end()) return {};
  const bool is_lazy = old + 1 != links.end();
  links.erase(old);
  ExprPtr term = links.front();
  for (const ExprPtr& link : llvm::drop_begin(links))
    term = make(chain->op, Type::Bool, {term, link});
  return LogicalUpdate{chain->op, term, cast(Type::Bool, target), is_lazy};
}

/// A bool has only its lowest bit.
std::optional<LogicalUpdate> match_bits(const Expr& bits, const ExprPtr& target) {
  const bool leads = is_truth_of(bits.operands[0], target);
  if (!leads && !is_truth_of(bits.operands[1], target)) return {};
  const ExprPtr& other = bits.operands[leads ? 1 : 0];
  const ExprPtr term =
      bits.op == Op::BitOr ? other : make(Op::BitAnd, bits.type, {other, integer(1, bits.type)});
  return LogicalUpdate{bits.op == Op::BitOr ? Op::Or : Op::And, cast(Type::Bool, term), target};
}

}  // namespace

std::optional<LogicalUpdate> find_logical_update(const Node& node) {
  if (node.kind != Node::Kind::Assign || !is_integer(node.target->type)) return {};
  ExprPtr value = node.value;
  while (value->op == Op::Cast && is_integer(value->operands[0]->type)) value = value->operands[0];
  std::optional<LogicalUpdate> update;
  if (value->op == Op::And || value->op == Op::Or)
    update = match_chain(value, node.target);
  else if (node.target->type == Type::Bool && value == without_widening(node.value) &&
           (value->op == Op::BitAnd || value->op == Op::BitOr))
    update = match_bits(*value, node.target);
  return update && !loads_any(update->term, {node.target->id}) ? update : std::nullopt;
}

bool is_harmless(const ExprPtr& expr) {
  constexpr std::array kTotal{"abs", "labs", "llabs", "fabs",  "fmin",    "fmax",
                              "is",  "ceil", "floor", "trunc", "signbit", "copysign"};
  return !any_node(expr, [&](const Expr& node) {
    if (node.op == Op::Call)
      return llvm::none_of(kTotal, [&](const char* stem) { return node.text.starts_with(stem); });
    return (node.op == Op::Divide || node.op == Op::Remainder) && is_integer(node.type) &&
           (node.operands[1]->op != Op::Integer || node.operands[1]->id <= 0);
  });
}

}  // namespace toroid
