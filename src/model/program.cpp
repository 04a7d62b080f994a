#include "model/program.h"

#include <algorithm>

namespace toroid {

Node assignment(Location location, ExprPtr target, ExprPtr value) {
  return {.location = std::move(location), .target = std::move(target), .value = std::move(value)};
}

void for_each_statement(const Block& block, const std::function<void(const Node&)>& visit) {
  for (const Node& node : block) {
    visit(node);
    for_each_statement(node.body, visit);
    for_each_statement(node.otherwise, visit);
  }
}

void for_each_input(const Node& node, const std::function<void(const ExprPtr&)>& visit) {
  if (node.target)
    for (const ExprPtr& subscript : node.target->operands) visit(subscript);
  if (node.value) visit(node.value);
  if (node.condition) visit(node.condition);
}

void map_expressions(Block& block, const Rewrite& change) {
  for (Node& node : block) {
    for (ExprPtr* expr : {&node.target, &node.value, &node.condition})
      if (*expr) *expr = change(*expr);
    map_expressions(node.body, change);
    map_expressions(node.otherwise, change);
  }
}

std::set<std::int64_t> assigned_in(const Block& block) {
  std::set<std::int64_t> ids;
  for_each_statement(block, [&](const Node& node) {
    if (node.target && node.target->op == Op::Load) ids.insert(node.target->id);
  });
  return ids;
}

std::set<std::int64_t> loaded_in(const Block& block) {
  std::set<std::int64_t> ids;
  for_each_statement(block, [&](const Node& node) {
    for_each_input(node, [&](const ExprPtr& input) {
      for_each_node(input, [&](const Expr& expr) {
        if (expr.op == Op::Load) ids.insert(expr.id);
      });
    });
  });
  return ids;
}

std::set<std::int64_t> counters_of(const Block& block) {
  std::set<std::int64_t> counters;
  for_each_statement(block, [&](const Node& node) {
    if (node.kind == Node::Kind::For) counters.insert(node.target->id);
  });
  return counters;
}

bool has_loop(const Node& node) {
  return node.kind == Node::Kind::For || std::ranges::any_of(node.body, has_loop) ||
         std::ranges::any_of(node.otherwise, has_loop);
}

bool fails(const std::vector<Variable>& variables, const Block& block) {
  return !block.empty() && block.back().kind == Node::Kind::Assign &&
         variables[block.back().target->id].failure;
}

std::optional<Check> as_check(const std::vector<Variable>& variables, const Node& node) {
  if (node.kind != Node::Kind::If) return {};
  const bool is_negated = fails(variables, node.body);
  if (!is_negated && !fails(variables, node.otherwise)) return {};
  const std::optional<Refusal>& refusal =
      variables[(is_negated ? node.body : node.otherwise).back().target->id].failure;
  return Check{is_negated ? make(Op::Not, Type::Bool, {node.condition}) : node.condition,
               is_negated ? node.otherwise : node.body, refusal.value_or(Refusal{})};
}

bool loads_any(const ExprPtr& expr, const std::set<std::int64_t>& ids) {
  return any_node(expr,
                  [&](const Expr& node) { return node.op == Op::Load && ids.contains(node.id); });
}

}  // namespace toroid
