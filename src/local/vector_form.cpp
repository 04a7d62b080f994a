#include "local/vector_form.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/eager_updates.h"
#include "analysis/reductions.h"
#include "local/calls.h"
#include "model/logical_updates.h"

namespace toroid {
namespace {

bool fits_a_lane(Type type) {
  return type != Type::Bool && type != Type::Int128 && type != Type::UInt128 &&
         type <= Type::Double;
}

bool has_vector_operation(const Expr& expr) {
  switch (expr.op) {
    case Op::Cast:
    case Op::Negate:
    case Op::Complement:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor:
    case Op::MultiplyAdd:
    case Op::MultiplySubtract:
    case Op::SubtractProduct: return true;
    case Op::Divide: return !is_integer(expr.type);
    case Op::Call:
      return std::ranges::all_of(expr.operands,
                                 [&](const ExprPtr& part) { return part->type == expr.type; });
    default: return false;
  }
}

/// Whether `update` is `old + x * y` or `old - x * y`, all of one complex type.
bool is_complex_update(const Expr& update) {
  if ((update.type != Type::ComplexFloat && update.type != Type::ComplexDouble) ||
      (update.op != Op::Add && update.op != Op::Subtract))
    return false;
  const auto is_local = [&](const ExprPtr& part) {
    return part->op == Op::Local && part->type == update.type;
  };
  const bool is_reversed = update.op == Op::Add && update.operands[0]->op == Op::Multiply;
  const ExprPtr& old = update.operands[is_reversed ? 1 : 0];
  const Expr& product = *update.operands[is_reversed ? 0 : 1];
  return is_local(old) && old->id == 0 && product.op == Op::Multiply &&
         std::ranges::all_of(product.operands, is_local) &&
         product.operands[0]->id * product.operands[1]->id < 0;
}

class Splitter {
 public:
  Splitter(const Scop& scop, const Statement& statement, const Contraction& contraction)
      : scop_(&scop), statement_(&statement), contraction_(&contraction) {}

  std::optional<VectorForm> run() {
    form_.update = split(statement_->body.front().value);
    const bool is_fused_narrowly = any_node(form_.update, [&](const Expr& node) {
      return node.op >= Op::MultiplyAdd && size_in_bytes(node.type) < form_.lane_bytes;
    });
    if (is_complex_update(*form_.update)) return form_;
    if (!is_possible_ || is_fused_narrowly) return {};
    if (!computes_ahead_) return form_;
    if (!can_compute_ahead(*scop_, *statement_)) return {};
    form_.update = with_wrapping(form_.update);
    for (ExprPtr& part : llvm::concat<ExprPtr>(form_.row_operands, form_.column_operands))
      part = with_wrapping(part);
    return form_;
  }

 private:
  std::int64_t operand(std::vector<ExprPtr>& operands, const ExprPtr& expr) {
    const auto known = std::ranges::find_if(
        operands, [&](const ExprPtr& other) { return same_value(*statement_, other, expr); });
    if (known != operands.end()) return known - operands.begin() + 1;
    operands.push_back(expr);
    return std::ssize(operands);
  }

  ExprPtr split(const ExprPtr& expr) {
    is_possible_ = is_possible_ && fits_a_lane(expr->type);
    form_.lane_bytes = std::max(form_.lane_bytes, size_in_bytes(expr->type));
    if (same_value(*statement_, expr, statement_->body.front().target))
      return make(Op::Local, expr->type, {}, 0);
    if (!varies_with(*scop_, *statement_, expr, contraction_->columns))
      return make(Op::Local, expr->type, {}, operand(form_.row_operands, expr));
    if (!varies_with(*scop_, *statement_, expr, contraction_->rows))
      return make(Op::Local, expr->type, {}, -operand(form_.column_operands, expr));
    if (expr->op == Op::Select) return split_choice(*expr);
    is_possible_ = is_possible_ && has_vector_operation(*expr);
    return map_operands(expr, [&](const ExprPtr& part) { return split(part); });
  }

  /// Lanes compute both sides of a choice. That is nothing new if its test computes them anyway.
  ExprPtr split_choice(const Expr& choice) {
    const ExprPtr& test = choice.operands[0];
    for (const ExprPtr& side : {choice.operands[1], choice.operands[2]}) {
      const auto is_side = [&](const ExprPtr& part) { return same_value(*statement_, side, part); };
      computes_ahead_ = computes_ahead_ || !is_comparison(test->op) ||
                        (!is_side(statement_->body.front().target) &&
                         std::ranges::none_of(test->operands, is_side));
    }
    return make(
        Op::Select, choice.type,
        {split_test(test, choice.type), split(choice.operands[1]), split(choice.operands[2])});
  }

  /// A comparison gives a mask with the width of its operands, which must be that of `chosen`.
  ExprPtr split_test(const ExprPtr& test, Type chosen) {
    if (test->op == Op::And || test->op == Op::Or || test->op == Op::Not)
      return map_operands(test, [&](const ExprPtr& part) { return split_test(part, chosen); });
    is_possible_ = is_possible_ && is_comparison(test->op) &&
                   size_in_bytes(test->operands[0]->type) == size_in_bytes(chosen);
    return is_possible_ ? map_operands(test, [&](const ExprPtr& part) { return split(part); })
                        : test;
  }

  const Scop* scop_;
  const Statement* statement_;
  const Contraction* contraction_;
  VectorForm form_;
  bool is_possible_ = true;
  bool computes_ahead_ = false;
};

}  // namespace

ExprPtr extreme_term(const VectorForm& form) {
  const Expr& update = *form.update;
  if (!is_extreme_call(update)) return nullptr;
  const auto is_old = [](const Expr& node) { return node.op == Op::Local && node.id == 0; };
  for (const int at : {0, 1})
    if (is_old(*update.operands[at]) && !any_node(update.operands[1 - at], is_old))
      return update.operands[1 - at];
  return nullptr;
}

std::optional<VectorForm> find_vector_form(const Scop& scop, const Statement& statement,
                                           const Contraction& contraction) {
  const Variable& result =
      scop.variables[statement.accesses[statement.body.front().target->id].variable];
  const bool has_contiguous_rows =
      result.is_temporary() ||
      (!result.dimensions.back().pointer_offset &&
       is_constant(result.dimensions.back().stride, size_in_bytes(result.type)));
  if (!has_contiguous_rows || std::ranges::any_of(contraction.summed, [&](int level) {
        return statement.loops[level].counts_down;
      }))
    return {};
  return Splitter(scop, statement, contraction).run();
}

}  // namespace toroid
