#include "analysis/contraction.h"

#include <algorithm>

#include "analysis/reductions.h"

namespace toroid {
namespace {

/// Whether a step of loop `level` is a step of 1 in the last subscript of `target`, and no other.
bool is_last_subscript(const Scop& scop, const Statement& statement, const ExprPtr& target,
                       int level) {
  const int private_depth = scop.variables[statement.accesses[target->id].variable].private_depth;
  if (target->operands.empty()) return level == private_depth - 1;
  const auto step = poly::linear_part(statement.affine[target->operands.back()->id]);
  return step && (*step)[level] == 1 && level >= private_depth &&
         std::none_of(target->operands.begin(), target->operands.end() - 1,
                      [&](const ExprPtr& subscript) {
                        return varies_with(scop, statement, subscript, level);
                      });
}

/// Whether every leaf of `expr` is the target or is free of one of the two loops, and both kinds
/// occur.
bool separates(const Scop& scop, const Statement& statement, const Node& update, int rows,
               int columns) {
  bool has_row_operand = false;
  bool has_column_operand = false;
  const std::function<bool(const ExprPtr&)> splits = [&](const ExprPtr& expr) {
    const bool by_rows = varies_with(scop, statement, expr, rows);
    const bool by_columns = varies_with(scop, statement, expr, columns);
    has_row_operand |= by_rows && !by_columns;
    has_column_operand |= by_columns && !by_rows;
    if (!by_rows || !by_columns || same_value(statement, expr, update.target)) return true;
    return expr->op != Op::Load && !expr->operands.empty() &&
           std::ranges::all_of(expr->operands, splits);
  };
  return splits(update.value) && has_row_operand && has_column_operand;
}

}  // namespace

std::optional<Contraction> find_contraction(const Scop& scop, const Statement& statement,
                                            int first_level) {
  if (statement.depth() - first_level < 3 || statement.body.size() != 1) return {};
  const Node& update = statement.body.front();
  if (update.kind != Node::Kind::Assign || update.target->op != Op::Load ||
      !affine_subscripts(statement, *update.target))
    return {};

  Contraction found;
  for (int level = first_level; level < statement.depth(); ++level)
    (varies_with(scop, statement, update.target, level) ? found.batch : found.summed)
        .push_back(level);
  const auto take_last = [&](const auto& suits) -> std::optional<int> {
    const auto chosen = std::find_if(found.batch.rbegin(), found.batch.rend(), suits);
    if (chosen == found.batch.rend()) return {};
    const int level = *chosen;
    std::erase(found.batch, level);
    return level;
  };
  const auto columns = take_last(
      [&](int level) { return is_last_subscript(scop, statement, update.target, level); });
  if (found.summed.empty() || !columns) return {};
  const auto rows =
      take_last([&](int level) { return separates(scop, statement, update, level, *columns); });
  if (!rows) return {};
  found.rows = *rows;
  found.columns = *columns;
  return found;
}

}  // namespace toroid
