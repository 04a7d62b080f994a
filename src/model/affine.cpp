#include "model/affine.h"

#include <algorithm>

namespace toroid {
namespace {

/// `x % n` is affine while x is within this many periods of 0.
constexpr int kMaxPeriods = 3;
constexpr int kLargePeriod = 256;

/// Each condition on an option of the program's multiplies the pieces of the dependences. After
/// this many, they count as conditions on data.
constexpr int kMaxSwitches = 3;

bool holds_every_value(Type wide, Type narrow) {
  return narrow == Type::Bool || (size_in_bytes(wide) > size_in_bytes(narrow) &&
                                  (is_unsigned(narrow) || !is_unsigned(wide)));
}

std::optional<std::int64_t> constant_value(const isl::pw_aff& function) {
  if (!function.isa_aff() || !function.as_aff().is_cst()) return {};
  return poly::to_integer(function.as_aff().constant_val());
}

Scope within(const Scope& scope, const isl::set& subset) {
  return {scope.domain.intersect(subset), scope.counters};
}

}  // namespace

AffineReader::AffineReader(Scop& scop, std::set<std::int64_t> changing)
    : scop_(&scop), changing_(std::move(changing)) {}

template <typename Attempt>
auto AffineReader::tentatively(Attempt attempt) {
  const std::size_t parameters = scop_->parameters.size();
  const std::size_t assumptions = pending_.size();
  auto result = attempt();
  if (!result) {
    scop_->parameters.resize(parameters);
    while (pending_.size() > assumptions) pending_.pop_back();
  }
  return result;
}

bool AffineReader::is_invariant(const ExprPtr& expr) const {
  return !any_node(expr, [&](const Expr& node) {
    if (node.op != Op::Load) return node.op == Op::Call || node.type > Type::Double;
    const Variable& variable = scop_->variables[node.id];
    return changing_.contains(node.id) || variable.is_temporary() ||
           std::ranges::any_of(node.operands,
                               [](const ExprPtr& index) { return index->op != Op::Integer; }) ||
           std::ranges::any_of(variable.dimensions, [](const Dimension& dimension) {
             return dimension.pointer_offset || dimension.stride->op != Op::Integer;
           });
  });
}

std::optional<isl::pw_aff> AffineReader::value(const ExprPtr& expr, const Scope& scope) {
  return tentatively([&] { return exact(expr, scope); });
}

std::optional<isl::pw_aff> AffineReader::exact(const ExprPtr& expr, const Scope& scope) {
  if (expr->op == Op::Integer)
    return is_unsigned(expr->type) && expr->id < 0
               ? std::nullopt
               : std::optional<isl::pw_aff>(poly::constant(scope.domain, expr->id));
  auto result = modular(expr, scope);
  if (result && is_unsigned(expr->type) && expr->op != Op::Load)
    assume_fits(*result, expr->type, scope.domain);
  return result;
}

/// The value of `expr`; for an unsigned type, only up to a multiple of that type's range.
std::optional<isl::pw_aff> AffineReader::modular(const ExprPtr& expr, const Scope& scope) {
  if (!is_integer(expr->type) || size_in_bytes(expr->type) > 8) return {};
  if (auto result = tentatively([&] { return compute(*expr, scope); })) return result;
  if (!is_invariant(expr)) return {};
  return parameter(expr, expr->op == Op::Load ? scop_->variables[expr->id].name : "size", scope);
}

std::optional<isl::pw_aff> AffineReader::compute(const Expr& expr, const Scope& scope) {
  switch (expr.op) {
    case Op::Integer:
      return poly::constant(
          scope.domain, expr.type == Type::UInt32 ? static_cast<std::int32_t>(expr.id) : expr.id);
    case Op::Load: {
      const auto counter = std::ranges::find(scope.counters, expr.id);
      if (counter == scope.counters.end()) return {};
      return poly::variable(scope.domain, static_cast<int>(counter - scope.counters.begin()));
    }
    case Op::Cast: return converted(expr, scope);
    case Op::Select: return selected(expr, scope);
    case Op::Divide:
    case Op::Remainder:
    case Op::ShiftRight:
    case Op::BitAnd: return divided(expr, scope);
    case Op::Negate:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::ShiftLeft: break;
    default: return {};
  }
  const auto left = modular(expr.operands.front(), scope);
  if (expr.op == Op::Negate) return left ? std::optional(left->neg()) : left;
  const auto right = left ? modular(expr.operands.back(), scope) : left;
  if (!left || !right) return {};
  if (expr.op == Op::Add) return left->add(*right);
  if (expr.op == Op::Subtract) return left->sub(*right);
  const auto factor = constant_value(*right);
  if (expr.op == Op::ShiftLeft)
    return factor && *factor >= 0 && *factor < 32 ? std::optional(left->scale(1L << *factor))
                                                  : std::nullopt;
  return factor || constant_value(*left) ? std::optional(left->mul(*right)) : std::nullopt;
}

std::optional<isl::pw_aff> AffineReader::converted(const Expr& conversion, const Scope& scope) {
  const ExprPtr& operand = conversion.operands.front();
  if (conversion.type == Type::Bool) return {};
  if (operand->type == Type::Bool && operand->op != Op::Load) {
    const Outcomes test = outcomes(operand, scope);
    return test.is_exact ? std::optional(test.may_hold.indicator_function()) : std::nullopt;
  }
  if (size_in_bytes(conversion.type) > size_in_bytes(operand->type) ||
      holds_every_value(conversion.type, operand->type))
    return exact(operand, scope);
  auto result = modular(operand, scope);
  if (result && !is_unsigned(conversion.type)) assume_fits(*result, conversion.type, scope.domain);
  return result;
}

std::optional<isl::pw_aff> AffineReader::divided(const Expr& expr, const Scope& scope) {
  const auto left = exact(expr.operands[0], scope);
  const auto right = left ? exact(expr.operands[1], scope) : left;
  if (!left || !right) return {};
  const auto divisor = constant_value(*right);
  if (!divisor) {
    const bool varies = loads_any(expr.operands[0], changing_);
    return expr.op == Op::Remainder && varies ? wrapped(*left, *right, scope) : std::nullopt;
  }
  if (*divisor <= 0) return {};
  if (expr.op == Op::ShiftRight)
    return *divisor < 32 ? std::optional(left->scale_down(1L << *divisor).floor()) : std::nullopt;
  if (expr.op == Op::BitAnd)
    return (*divisor & (*divisor + 1)) == 0 ? std::optional(left->mod(*divisor + 1)) : std::nullopt;
  // A periodic boundary is simpler as a few linear pieces than as a division.
  if (expr.op == Op::Remainder && *divisor > kMaxPeriods + 1)
    if (auto pieces = wrapped(*left, *right, scope)) return pieces;
  return (expr.op == Op::Divide ? left->tdiv_q(*right) : left->tdiv_r(*right)).gist(scope.domain);
}

std::optional<isl::pw_aff> AffineReader::wrapped(const isl::pw_aff& value,
                                                 const isl::pw_aff& period, const Scope& scope) {
  const isl::pw_aff zero = poly::constant(scope.domain, 0);
  const auto in_period = [&](int turn) {
    return value.ge_set(period.scale(turn)).intersect(value.lt_set(period.scale(turn + 1)));
  };
  // The turns that are needed when the period is large decide the pieces; the guard does the rest.
  isl::set left = scope.domain;
  if (!constant_value(period))
    left = left.intersect(period.ge_set(zero.add_constant(kLargePeriod)));
  if (!left.intersect(value.ge_set(period.scale(kMaxPeriods))).is_empty()) return {};

  isl::pw_aff result = value.intersect_domain(in_period(0));
  for (int turn = 1; turn < kMaxPeriods; ++turn)
    if (!left.intersect(in_period(turn)).is_empty())
      result = result.union_add(value.sub(period.scale(turn)).intersect_domain(in_period(turn)));
  const isl::set outside = scope.domain.subtract(result.domain());
  if (constant_value(period) && !outside.is_empty()) return {};
  assume_never(outside, "the operand of a remainder by a size is small and not negative");
  return result;
}

std::optional<isl::pw_aff> AffineReader::selected(const Expr& expr, const Scope& scope) {
  const Outcomes test = outcomes(expr.operands[0], scope);
  if (!test.is_exact) return {};
  const auto first = modular(expr.operands[1], within(scope, test.may_hold));
  const auto second = modular(expr.operands[2], within(scope, test.may_fail));
  if (!first || !second) return {};
  return first->intersect_domain(test.may_hold)
      .union_add(second->intersect_domain(test.may_fail))
      .coalesce();
}

std::optional<isl::set> AffineReader::compared(const Expr& comparison, const Scope& scope) {
  // Values that the guard keeps far below 2^63 are equal if they are equal modulo 2^64.
  const bool is_equality =
      comparison.op >= Op::Equal && comparison.operands[0]->type == Type::UInt64;
  const auto operand = [&](const ExprPtr& side) {
    return is_equality ? modular(side, scope) : exact(side, scope);
  };
  const auto left = operand(comparison.operands[0]);
  const auto right = left ? operand(comparison.operands[1]) : left;
  if (!left || !right) return {};
  switch (comparison.op) {
    case Op::Less: return left->lt_set(*right);
    case Op::LessEqual: return left->le_set(*right);
    case Op::Greater: return left->gt_set(*right);
    case Op::GreaterEqual: return left->ge_set(*right);
    case Op::Equal: return left->eq_set(*right);
    default: return left->ne_set(*right);
  }
}

Outcomes AffineReader::outcomes(const ExprPtr& condition, const Scope& scope) {
  const isl::set all = isl::set::universe(scope.domain.space());
  const auto negated = [](const Outcomes& test) {
    return Outcomes{test.may_fail, test.may_hold, test.is_exact};
  };
  if (condition->op == Op::Not) return negated(outcomes(condition->operands[0], scope));
  if (condition->op == Op::And || condition->op == Op::Or) {
    // `a || b` is `!(!a && !b)`.
    const auto as_and = [&](const Outcomes& test) {
      return condition->op == Op::And ? test : negated(test);
    };
    const Outcomes left = as_and(outcomes(condition->operands[0], scope));
    const Outcomes right = as_and(outcomes(condition->operands[1], within(scope, left.may_hold)));
    return as_and({left.may_hold.intersect(right.may_hold).coalesce(),
                   left.may_fail.unite(left.may_hold.intersect(right.may_fail)).coalesce(),
                   left.is_exact && right.is_exact});
  }
  const ExprPtr test = is_comparison(condition->op)
                           ? condition
                           : make(Op::NotEqual, Type::Bool, {condition, integer(0, Type::Bool)});
  const auto holds = tentatively([&]() -> std::optional<isl::set> {
    const std::size_t known = scop_->parameters.size();
    std::optional<isl::set> points = compared(*test, scope);
    if (!points || scop_->parameters.size() == known || !is_invariant(test)) return points;
    if (std::ranges::count(scop_->parameters, true, &Parameter::is_switch) >= kMaxSwitches)
      return {};
    scop_->parameters.back().is_switch = true;
    return points;
  });
  if (holds) return {holds->coalesce(), all.subtract(*holds).coalesce(), true};
  return {all, all, false};
}

isl::pw_aff AffineReader::parameter(const ExprPtr& expr, const std::string& wanted,
                                    const Scope& scope) {
  std::vector<Parameter>& parameters = scop_->parameters;
  const auto known = std::ranges::find_if(
      parameters, [&](const Parameter& other) { return same(other.value, expr); });
  if (known != parameters.end()) return poly::parameter(scope.domain, known->name);

  Names names;
  for (const Parameter& other : parameters) names.reserve(other.name);
  for (const Variable& variable : scop_->variables)
    if (expr->op != Op::Load || variable.name != wanted || variable.rank() > 0)
      names.reserve(variable.name);
  parameters.push_back({names.fresh(wanted), expr});
  return poly::parameter(scope.domain, parameters.back().name);
}

void AffineReader::assume_fits(const isl::pw_aff& value, Type type, const isl::set& domain) {
  const int bits = 8 * size_in_bytes(type) - (is_unsigned(type) ? 0 : 1);
  const auto bound = [&](std::int64_t number) {
    return isl::pw_aff(poly::constant(domain, number));
  };
  const std::string claim = is_unsigned(type) ? "an unsigned value does not wrap around"
                                              : "a narrowed value fits in its type";
  if (is_unsigned(type) || bits < 63)
    assume_never(domain.intersect(value.lt_set(bound(is_unsigned(type) ? 0 : -(1L << bits)))),
                 claim);
  if (bits < 63) assume_never(domain.intersect(value.ge_set(bound(1L << bits))), claim);
}

void AffineReader::assume_never(const isl::set& points, const std::string& claim) {
  if (!points.is_empty()) pending_.emplace_back(points, claim);
}

void AffineReader::commit(const isl::set& reached, const Location& location) {
  for (const auto& [points, claim] : pending_)
    scop_->assumptions.push_back({location, claim, poly::parameter_set(points.intersect(reached))});
  pending_.clear();
}

}  // namespace toroid
