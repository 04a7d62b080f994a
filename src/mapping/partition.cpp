#include "mapping/partition.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "mapping/unknowns.h"

namespace toroid {
namespace {

/// The position of the first subscript that varies with loop `level`.
std::size_t first_use(const std::vector<isl::pw_aff>& subscripts, int level) {
  return std::ranges::find_if(
             subscripts,
             [&](const isl::pw_aff& subscript) { return poly::depends_on(subscript, level); }) -
         subscripts.begin();
}

std::vector<int> loops_by_preference(const Scop& scop, int statement, int depth) {
  const std::vector<isl::pw_aff> subscripts = written_subscripts(scop.statements[statement]);
  std::vector<int> levels = free_loops(scop, statement, depth);
  std::ranges::stable_sort(levels, {}, [&](int level) {
    const std::vector<double>& extents = scop.statements[statement].typical_extents;
    const double extent = extents[level];
    const bool is_short = extent <= kShortLoop && extent * kShortLoop <= std::ranges::max(extents);
    return std::tuple(extent <= kFewIterations, is_short, first_use(subscripts, level));
  });
  return levels;
}

/// A function vanishes on a set of pairs if it vanishes on the generators of their affine hull.
/// Equations are over the unknowns in `columns`; the others are 0.
std::vector<poly::SparseRow> equations_of(const Unknowns& unknowns, const Scop& scop,
                                          const std::vector<Edge>& edges,
                                          const std::vector<std::size_t>& columns) {
  std::vector<bool> is_used(unknowns.count());
  for (const std::size_t column : columns) is_used[column] = true;
  std::vector<poly::SparseRow> equations;
  for (std::size_t column = 0; column < is_used.size(); ++column)
    if (!is_used[column]) equations.push_back({{column, 1}});
  for (const Edge& edge : edges) {
    const isl::set pairs = edge.pairs.wrap();
    const std::size_t width = 1 + scop.parameters.size() + poly::dimensions(pairs);
    poly::Matrix generators;
    for (const isl::basic_set& piece : unknowns.aligned_pieces(pairs))
      llvm::append_range(generators, poly::null_space(poly::equalities(piece), width));
    for (const poly::Row& generator : poly::echelon(generators))
      equations.push_back(poly::sparse(unknowns.difference_at(edge, generator)));
  }
  return equations;
}

/// Shifts and mirrors an axis so that it equals a subscript which `lead` writes, if one is parallel
/// to it.
void align_with_data(const Scop& scop, int lead, Coordinates& coordinates) {
  for (const isl::pw_aff& subscript : written_subscripts(scop.statements[lead]))
    for (const int sign : {1, -1}) {
      const isl::pw_aff offset = subscript.sub(coordinates.at(lead).back().scale(sign));
      const auto varying = poly::linear_part(offset);
      if (!varying || !poly::is_zero(*varying) || !offset.isa_aff()) continue;
      const isl::pw_aff shift = isl::manage(isl_pw_aff_project_domain_on_params(offset.copy()));
      for (auto& [statement, axes] : coordinates)
        axes.back() = shift.insert_domain(scop.statements[statement].domain.space())
                          .add(axes.back().scale(sign))
                          .as_aff();
      return;
    }
}

}  // namespace

Coordinates find_partition(const Scop& scop, const Group& group, const std::vector<Edge>& edges,
                           int depth) {
  const Unknowns unknowns(scop, group);
  std::vector<int> statements = heavy_statements(scop, group, depth);
  for (const int statement : group)
    if (std::ranges::count(statements, statement) == 0) statements.push_back(statement);

  // The echelon form favours early columns. Counters that the domain determines get no column.
  std::vector<std::size_t> columns;
  for (const int statement : statements)
    for (const int level : loops_by_preference(scop, statement, depth))
      columns.push_back(unknowns.of_counter(statement, level));
  const std::size_t varying_columns = columns.size();
  for (const int statement : statements)
    for (std::size_t at = unknowns.of_constant(statement);
         at < unknowns.of_counter(statement, depth); ++at)
      columns.push_back(at);

  poly::Matrix solutions;
  for (const poly::Row& solution :
       poly::null_space(equations_of(unknowns, scop, edges, columns), unknowns.count())) {
    solutions.emplace_back();
    for (const std::size_t column : columns) solutions.back().push_back(solution[column]);
  }

  Coordinates coordinates;
  for (const int statement : group) coordinates[statement] = {};
  for (const poly::Row& row : poly::echelon(solutions)) {
    if (poly::pivot_of(row) >= varying_columns) break;
    poly::Row solution(unknowns.count());
    for (std::size_t at = 0; at < columns.size(); ++at) solution[columns[at]] = row[at];
    for (const int statement : group)
      coordinates[statement].push_back(unknowns.function(solution, statement));
    align_with_data(scop, statements.front(), coordinates);
  }
  return coordinates;
}

int partition_rank(const Scop& scop, int statement, const std::vector<isl::aff>& axes, int depth) {
  const std::vector<int> levels = free_loops(scop, statement, depth);
  poly::Matrix matrix;
  for (const isl::aff& axis : axes) {
    const poly::Row row = poly::linear_part(axis).value_or(poly::Row{});
    matrix.emplace_back();
    for (const int level : levels) matrix.back().push_back(row.at(level));
  }
  return static_cast<int>(poly::echelon(matrix).size());
}

}  // namespace toroid
