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

bool is_total(const ExprPtr& expr) {
  constexpr std::array kTotal{"abs", "labs", "llabs", "fabs",  "fmin",    "fmax",
                              "is",  "ceil", "floor", "trunc", "signbit", "copysign"};
  return !any_node(expr, [&](const Expr& node) {
    const auto has_right_operand = [&](std::int64_t least, std::int64_t most) {
      const Expr& right = *node.operands[1];
      return right.op == Op::Integer && right.id >= least && right.id <= most;
    };
    switch (node.op) {
      case Op::Call:
        return llvm::none_of(kTotal, [&](const char* stem) { return node.text.starts_with(stem); });
      case Op::Divide:
      case Op::Remainder: return is_integer(node.type) && !has_right_operand(1, INT64_MAX);
      case Op::ShiftLeft:
      case Op::ShiftRight: return !has_right_operand(0, 8L * size_in_bytes(node.type) - 1);
      case Op::Cast:
        return is_integer(node.type) && node.type != Type::Bool &&
               !is_integer(node.operands[0]->type);
      default: return false;
    }
  });
}

ExprPtr with_wrapping(const ExprPtr& expr) {
  return rewrite(expr, [](const ExprPtr& node) {
    if (!is_integer(node->type) || is_unsigned(node->type)) return node;
    const Type modular = integer_type(size_in_bytes(node->type), true);
    const auto wrapped = [&](Op op) {
      std::vector<ExprPtr> operands = node->operands;
      for (ExprPtr& operand : operands) operand = cast(modular, operand);
      return cast(node->type, make(op, modular, operands));
    };
    if (node->op == Op::Call && node->text.ends_with("abs")) {
      const ExprPtr& value = node->operands[0];
      return make(Op::Select, node->type,
                  {make(Op::Less, Type::Bool, {value, integer(0, node->type)}), wrapped(Op::Negate),
                   value});
    }
    constexpr std::array kOverflowing{Op::Negate, Op::Add, Op::Subtract, Op::Multiply,
                                      Op::ShiftLeft};
    return llvm::is_contained(kOverflowing, node->op) ? wrapped(node->op) : node;
  });
}

bool may_raise(const ExprPtr& expr) {
  return any_node(expr, [](const Expr& node) { return !is_integer(node.type); });
}

}  // namespace toroid
