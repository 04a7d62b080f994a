#include "analysis/eager_updates.h"

#include <algorithm>

#include "analysis/reductions.h"
#include "model/logical_updates.h"

namespace toroid {
namespace {

bool is_logical(const Expr& expr) { return expr.op == Op::And || expr.op == Op::Or; }

/// The part of `expr` that reads the element which `target` writes; null if there is none.
ExprPtr find_old_value(const Statement& statement, const ExprPtr& expr, const ExprPtr& target) {
  if (same_value(statement, expr, target)) return expr;
  for (const ExprPtr& part : expr->operands)
    if (ExprPtr found = find_old_value(statement, part, target)) return found;
  return nullptr;
}

/// For an `if` that tests the one element that it may change.
std::optional<Node> as_choice(const Statement& statement, const Node& branch) {
  if (branch.body.size() != 1 || branch.body[0].kind != Node::Kind::Assign ||
      !branch.otherwise.empty())
    return {};
  const Node& update = branch.body[0];
  const ExprPtr old = find_old_value(statement, branch.condition, update.target);
  if (!old) return {};
  return assignment(branch.location, update.target,
                    make(Op::Select, old->type, {branch.condition, update.value, old}));
}

/// For an assignment of a truth value. A reduction has a form of its own.
std::optional<Node> as_bits(const Statement& statement, const Node& update) {
  ExprPtr truth = update.value;
  while (truth->op == Op::Cast) truth = truth->operands[0];
  if (!is_logical(*truth) || find_reduction(statement, update, false)) return {};
  const auto to_bits = [](const ExprPtr& node) {
    if (!is_logical(*node)) return node;
    return cast(Type::Bool,
                make(node->op == Op::And ? Op::BitAnd : Op::BitOr, Type::Int32,
                     {cast(Type::Int32, node->operands[0]), cast(Type::Int32, node->operands[1])}));
  };
  return assignment(update.location, update.target, rewrite(with_wrapping(update.value), to_bits));
}

}  // namespace

bool can_compute_ahead(const Scop& scop, const Statement& statement) {
  bool is_harmless = true;
  for_each_statement(statement.body, [&](const Node& node) {
    for_each_input(node, [&](const ExprPtr& input) {
      is_harmless = is_harmless && is_total(input) && (scop.speculates || !may_raise(input));
    });
  });
  for_each_load(statement, [&](const Expr& load) {
    const Access& access = statement.accesses[load.id];
    is_harmless = is_harmless && affine_subscripts(statement, load) &&
                  statement.domain.is_subset(access.relation.domain()) &&
                  surely_exists(scop, access);
  });
  return is_harmless;
}

void make_updates_eager(Scop& scop) {
  for (Statement& statement : scop.statements) {
    if (statement.depth() == 0 || statement.body.size() != 1 || has_loop(statement.body[0]))
      continue;
    const Node& node = statement.body[0];
    const std::optional<Node> eager =
        node.kind == Node::Kind::If ? as_choice(statement, node) : as_bits(statement, node);
    if (eager && can_compute_ahead(scop, statement)) statement.body = {*eager};
  }
}

}  // namespace toroid
