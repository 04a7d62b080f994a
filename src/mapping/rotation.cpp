#include "mapping/rotation.h"

#include <algorithm>

#include "analysis/contraction.h"
#include "analysis/graph.h"
#include "analysis/reductions.h"

namespace toroid {
namespace {

/// The rows of an access function that involve `loops`, over those loops alone.
std::optional<poly::Matrix> access_matrix(const Statement& statement, const Expr& load,
                                          const std::vector<int>& loops) {
  const auto subscripts = affine_subscripts(statement, load);
  if (!subscripts) return {};
  poly::Matrix matrix;
  for (const isl::pw_aff& subscript : *subscripts) {
    const std::optional<poly::Row> row = poly::linear_part(subscript);
    if (!row) return {};
    matrix.emplace_back();
    for (const int loop : loops) matrix.back().push_back((*row)[loop]);
    if (poly::is_zero(matrix.back())) matrix.pop_back();
  }
  return matrix;
}

/// The operands that one of `loops` reuses and each other loop indexes, by their access.
std::map<int, poly::Matrix> movable_operands(const Scop& scop, const Statement& statement,
                                             const std::vector<int>& loops) {
  const int result = statement.accesses[statement.body.front().target->id].variable;
  std::map<int, poly::Matrix> operands;
  for_each_load(statement, [&](const Expr& load) {
    const Access& access = statement.accesses[load.id];
    const std::optional<poly::Matrix> matrix = access_matrix(statement, load, loops);
    const auto is_unit = [](const poly::Row& row) {
      return std::ranges::count(row, 0) + 1 == std::ssize(row) &&
             std::abs(row[poly::pivot_of(row)]) == 1;
    };
    if (access.variable != result && !scop.variables[access.variable].is_temporary() && matrix &&
        matrix->size() + 1 == loops.size() && std::ranges::all_of(*matrix, is_unit) &&
        poly::echelon(*matrix).size() == matrix->size())
      operands[static_cast<int>(load.id)] = *matrix;
  });
  return operands;
}

/// Lets the terms of the statement's reduction come in any order.
void allow_any_order(Statement& statement, bool reassociate) {
  Node& update = statement.body.front();
  const std::optional<Reduction> reduction = find_reduction(statement, update, reassociate);
  if (!reduction)
    throw Refusal{statement.location,
                  "it would reorder updates that are not a sum, a product, a minimum or a maximum",
                  "use --strategy=ring, which keeps their order"};
  if (!reduction->can_reorder)
    throw Refusal{statement.location,
                  "it would reorder a floating-point reduction, which changes the result",
                  "allow that with --reassociate, or use --strategy=ring, which keeps the order"};
  if (!is_integer(update.target->type) || is_unsigned(update.target->type) ||
      reduction->kind >= Reduction::Kind::Minimum)
    return;
  ExprPtr old;
  rewrite(update.value, [&](const ExprPtr& node) {
    return same_value(statement, node, update.target) ? old = node : node;
  });
  update.value = reduce_with(statement, update, *reduction, old, reduction->term);
}

/// Loads of the same elements travel as one operand.
int view_for(Scop& scop, const Statement& statement, int access, const Layout& layout,
             Rotation& rotation) {
  const Access& wanted = statement.accesses[access];
  for (const Access& other : statement.accesses)
    if (scop.variables[other.variable].view_of == wanted.variable &&
        other.relation.is_equal(wanted.relation))
      return other.variable;
  Variable view = scop.variables[wanted.variable];
  view.name += "_piece";
  view.view_of = wanted.variable;
  rotation.carried.push_back({add_variable(scop, view), layout});
  return rotation.carried.back().view;
}

}  // namespace

Phase rotate(Scop& scop, int statement, const std::vector<Edge>& edges, int depth, Torus torus,
             bool reassociate) {
  Statement& product = scop.statements[statement];
  const auto refusal = [&](const std::string& reason) {
    return Refusal{product.location, reason, "choose another strategy"};
  };
  const std::optional<Contraction> contraction = find_contraction(scop, product, depth);
  if (!contraction)
    throw refusal("the statement is not a product of operands that its loops reuse");
  if (!is_parallel(edges, contraction->rows) || !is_parallel(edges, contraction->columns) ||
      !std::ranges::all_of(contraction->batch, [&](int loop) { return is_parallel(edges, loop); }))
    throw refusal("the elements of the product's result depend on each other");

  std::vector<int> loops{contraction->rows, contraction->columns};
  if (torus == Torus::Grid) loops.push_back(contraction->summed.front());
  const std::map<int, poly::Matrix> operands = movable_operands(scop, product, loops);
  std::vector<poly::Matrix> accesses;
  accesses.reserve(operands.size());
  for (const auto& [access, matrix] : operands) accesses.push_back(matrix);

  // The result stays, unskewed: every loop but the last is one coordinate of the processor. The
  // last involves them all, so that no two ranks need the same piece at once.
  const std::vector<poly::Matrix> inverses =
      search_mappings(loops.size(), accesses, [&](std::size_t loop, const poly::Row& row) {
        if (loop + 1 == loops.size()) return std::ranges::count(row, 0) == 0;
        return row[loop + 1] == 1 && std::ranges::count(row, 0) + 1 == std::ssize(row);
      });
  if (inverses.empty())
    throw refusal("no modular mapping moves the operands between neighbours only");

  Rotation rotation{poly::inverse(inverses.front()).value_or(poly::Matrix{}), inverses.front(), {}};
  if (torus == Torus::Grid) allow_any_order(product, reassociate);
  for (const auto& [access, matrix] : operands)
    if (const auto layout = derive_layout(matrix, rotation.inverse);
        layout && !poly::is_zero(layout->move))
      product.accesses[access].variable = view_for(scop, product, access, *layout, rotation);
  if (rotation.carried.empty())
    throw refusal("no operand of the product can travel round the grid");

  const int rotating = static_cast<int>(loops.size()) - 1;
  Phase phase{Phase::Kind::Modular, {statement}, depth,    {},
              first_axes(rotating), rotating,    rotation, 2};
  for (const int loop : loops)
    phase.coordinates[statement].push_back(poly::variable(product.domain, loop));
  return phase;
}

}  // namespace toroid
