#include "analysis/reductions.h"

#include <algorithm>
#include <array>
#include <limits>

namespace toroid {
namespace {

using Kind = Reduction::Kind;

/// Looks through the promotion of a narrow integer, and back.
ExprPtr without_promotion(const ExprPtr& expr, Type type) {
  const bool is_widening_or_back = expr->op == Op::Cast && is_integer(type) && type != Type::Bool &&
                                   is_integer(expr->operands[0]->type) && is_integer(expr->type) &&
                                   size_in_bytes(expr->type) >= size_in_bytes(type) &&
                                   size_in_bytes(expr->operands[0]->type) >= size_in_bytes(type);
  return is_widening_or_back ? without_promotion(expr->operands[0], type) : expr;
}

std::optional<Kind> kind_of(const Expr& expr) {
  switch (expr.op) {
    case Op::Add:
    case Op::Subtract: return Kind::Sum;
    case Op::Multiply: return Kind::Product;
    case Op::BitAnd: return Kind::BitAnd;
    case Op::BitOr: return Kind::BitOr;
    case Op::BitXor: return Kind::BitXor;
    case Op::Call:
      if (expr.text.starts_with("fmin")) return Kind::Minimum;
      return expr.text.starts_with("fmax") ? std::optional(Kind::Maximum) : std::nullopt;
    default: return {};
  }
}

/// `a < b ? a : b` and its seven relatives.
std::optional<Reduction> find_extremum(const Statement& statement, const ExprPtr& target,
                                       const Expr& choice) {
  const Expr& test = *choice.operands[0];
  if (test.op < Op::Less || test.op > Op::GreaterEqual) return {};
  const auto is = [&](const ExprPtr& left, const ExprPtr& right) {
    return same_value(statement, left, right);
  };
  const bool takes_left =
      is(choice.operands[1], test.operands[0]) && is(choice.operands[2], test.operands[1]);
  if (!takes_left &&
      !(is(choice.operands[1], test.operands[1]) && is(choice.operands[2], test.operands[0])))
    return {};
  const bool keeps_by_default = is(choice.operands[2], target);
  if (!keeps_by_default && !is(choice.operands[1], target)) return {};
  // Where a failed test takes the term, a NaN restarts the reduction, and partial results miss
  // that.
  return Reduction{takes_left == (test.op <= Op::LessEqual) ? Kind::Minimum : Kind::Maximum,
                   choice.operands[keeps_by_default ? 1 : 2], keeps_by_default};
}

/// `x = term && x`, which is how the model writes a logical update whose term is always computed.
std::optional<Reduction> find_logical(const Statement& statement, const ExprPtr& target,
                                      const ExprPtr& whole) {
  const Expr& value = whole->op == Op::Cast ? *whole->operands[0] : *whole;
  if ((value.op != Op::And && value.op != Op::Or) || !is_integer(target->type) ||
      !same_value(statement, value.operands[1], cast(Type::Bool, target)))
    return {};
  return Reduction{value.op == Op::And ? Kind::And : Kind::Or, value.operands[0]};
}

std::optional<Reduction> match(const Statement& statement, const ExprPtr& target,
                               const ExprPtr& whole) {
  const ExprPtr value = without_promotion(whole, target->type);
  const std::vector<ExprPtr>& parts = value->operands;
  const auto is_old = [&](const ExprPtr& part) {
    return same_value(statement, without_promotion(part, target->type), target);
  };
  if (auto logical = find_logical(statement, target, whole)) return logical;
  if (whole->op == Op::Select) return find_extremum(statement, target, *whole);
  if (value->op == Op::MultiplyAdd || value->op == Op::SubtractProduct) {
    if (!is_old(parts[2])) return {};
    const ExprPtr product = make(Op::Multiply, value->type, {parts[0], parts[1]});
    return Reduction{Kind::Sum, value->op == Op::MultiplyAdd
                                    ? product
                                    : make(Op::Negate, value->type, {product})};
  }
  const std::optional<Kind> kind = kind_of(*value);
  if (!kind) return {};
  if (is_old(parts[0]))
    return Reduction{
        *kind, value->op == Op::Subtract ? make(Op::Negate, value->type, {parts[1]}) : parts[1]};
  if (is_old(parts[1]) && value->op != Op::Subtract) return Reduction{*kind, parts[0]};
  return {};
}

}  // namespace

bool same_value(const Statement& statement, const ExprPtr& left, const ExprPtr& right) {
  if (left->op != right->op || left->type != right->type || left->text != right->text) return false;
  // Subscripts that are written differently may still agree on the statement's instances.
  if (left->op == Op::Affine && left->id != right->id)
    return isl_pw_aff_is_equal(statement.affine[left->id].gist(statement.domain).get(),
                               statement.affine[right->id].gist(statement.domain).get()) ==
           isl_bool_true;
  return subject_of(statement, *left) == subject_of(statement, *right) &&
         std::ranges::equal(left->operands, right->operands,
                            [&](const ExprPtr& first, const ExprPtr& second) {
                              return same_value(statement, first, second);
                            });
}

std::optional<Reduction> find_reduction(const Statement& statement, const Node& update,
                                        bool reassociate) {
  if (update.kind != Node::Kind::Assign || update.target->op != Op::Load ||
      size_in_bytes(update.target->type) > 8)
    return {};
  std::optional<Reduction> reduction = match(statement, update.target, update.value);
  const int variable = statement.accesses[update.target->id].variable;
  if (!reduction || any_node(reduction->term, [&](const Expr& node) {
        return node.op == Op::Load && statement.accesses[node.id].variable == variable;
      }))
    return {};
  reduction->skips_nan = update.value->op == Op::Call;
  reduction->can_regroup |= reduction->skips_nan;
  reduction->can_reorder = is_integer(update.target->type) || reassociate;
  reduction->can_regroup |= reduction->can_reorder;
  return reduction;
}

ExprPtr reduce_with(const Statement& statement, const Node& update, const Reduction& reduction,
                    const ExprPtr& old, const ExprPtr& term) {
  const Type type = update.target->type;
  const Rewrite replace = [&](const ExprPtr& node) {
    if (same_value(statement, node, update.target)) return old;
    return same_value(statement, node, reduction.term) ? term : map_operands(node, replace);
  };
  if (reduction.kind >= Kind::Minimum) return replace(update.value);
  // Operations on bits have no branches, and so vectorise.
  if (reduction.is_logical())
    return cast(type, make(reduction.kind == Kind::And ? Op::BitAnd : Op::BitOr, Type::Int32,
                           {cast(Type::Int32, cast(Type::Bool, old)), cast(Type::Int32, term)}));
  constexpr std::array kOperations{Op::Add, Op::Multiply, Op::BitAnd, Op::BitOr, Op::BitXor};
  const Type wide = is_integer(type) ? integer_type(std::max(4, size_in_bytes(type)), true) : type;
  return cast(type, make(kOperations.at(static_cast<std::size_t>(reduction.kind)), wide,
                         {cast(wide, old), cast(wide, term)}));
}

ExprPtr identity_of(const Reduction& reduction, Type type) {
  const bool is_minimum = reduction.kind == Kind::Minimum;
  if (reduction.kind == Kind::Product || reduction.kind == Kind::And)
    return cast(type, integer(1, Type::Int32));
  if (reduction.kind == Kind::BitAnd) return cast(type, integer(-1, Type::Int32));
  if (reduction.kind < Kind::Minimum) return cast(type, integer(0, Type::Int32));
  // fmin and fmax pass over a NaN, and would turn a run of NaNs into an infinity.
  if (reduction.skips_nan)
    return cast(type, make(Op::Literal, Type::Float, {}, 0, "__builtin_nanf(\"\")"));
  if (!is_integer(type))
    return cast(type, make(Op::Literal, Type::Float, {}, 0,
                           is_minimum ? "__builtin_inff()" : "(-__builtin_inff())"));
  if (is_unsigned(type)) return cast(type, integer(is_minimum ? -1 : 0, Type::Int32));
  const std::int64_t largest =
      std::numeric_limits<std::int64_t>::max() >> (64 - 8 * size_in_bytes(type));
  return integer(is_minimum ? largest : -largest - 1, type);
}

}  // namespace toroid
