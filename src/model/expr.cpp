#include "model/expr.h"

#include <algorithm>

namespace toroid {

ExprPtr make(Op op, Type type, std::vector<ExprPtr> operands, std::int64_t id, std::string text) {
  return std::make_shared<const Expr>(Expr{op, type, std::move(operands), id, std::move(text)});
}

ExprPtr integer(std::int64_t value, Type type) { return make(Op::Integer, type, {}, value); }

ExprPtr cast(Type type, const ExprPtr& value) {
  if (value->type == type) return value;
  const bool stays_exact = value->op == Op::Integer && type == Type::Int64;
  return stays_exact ? integer(value->id) : make(Op::Cast, type, {value});
}

ExprPtr add_indices(const ExprPtr& left, const ExprPtr& right) {
  if (is_constant(left, 0)) return right;
  if (is_constant(right, 0)) return left;
  if (left->op == Op::Integer && right->op == Op::Integer) return integer(left->id + right->id);
  return make(Op::Add, Type::Int64, {left, right});
}

ExprPtr negate_index(const ExprPtr& index) {
  return index->op == Op::Integer ? integer(-index->id) : make(Op::Negate, Type::Int64, {index});
}

bool is_constant(const ExprPtr& expr, std::int64_t value) {
  return expr->op == Op::Integer && expr->id == value;
}

bool same(const ExprPtr& left, const ExprPtr& right) {
  return left == right ||
         (left->op == right->op && left->type == right->type && left->id == right->id &&
          left->text == right->text && std::ranges::equal(left->operands, right->operands, same));
}

bool any_node(const ExprPtr& root, const std::function<bool(const Expr&)>& matches) {
  return matches(*root) || std::ranges::any_of(root->operands, [&](const ExprPtr& operand) {
           return any_node(operand, matches);
         });
}

void for_each_node(const ExprPtr& root, const std::function<void(const Expr&)>& visit) {
  visit(*root);
  for (const ExprPtr& operand : root->operands) for_each_node(operand, visit);
}

int node_count(const ExprPtr& root, int limit) {
  int count = 0;
  any_node(root, [&](const Expr&) { return ++count >= limit; });
  return count;
}

ExprPtr map_operands(const ExprPtr& expr, const Rewrite& change) {
  std::vector<ExprPtr> operands;
  operands.reserve(expr->operands.size());
  for (const ExprPtr& operand : expr->operands) operands.push_back(change(operand));
  if (operands == expr->operands) return expr;
  return make(expr->op, expr->type, std::move(operands), expr->id, expr->text);
}

ExprPtr rewrite(const ExprPtr& root, const Rewrite& change) {
  return change(map_operands(root, [&](const ExprPtr& part) { return rewrite(part, change); }));
}

}  // namespace toroid
