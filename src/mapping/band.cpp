#include "mapping/band.h"

#include <isl/mat.h>

#include <algorithm>
#include <utility>

#include "mapping/unknowns.h"

namespace toroid {
namespace {

/// A steeper skew makes tiles too thin to pay.
constexpr std::int64_t kMaxSkew = 16;

/// The search takes time with about the cube of the number of functions. In a larger group, the
/// statements of a nest share one; with still more, there is no search.
constexpr std::size_t kMaxFunctions = 16;

/// Rows are over (unknowns, 1).
struct System {
  poly::Matrix equalities;
  poly::Matrix inequalities;
};

/// By Farkas's lemma, the affine forms that are not negative on a polyhedron make up a cone. Each
/// constraint of that cone, applied to p(to) - p(from), is a constraint on the unknowns.
System forward_edges(const Unknowns& unknowns, const std::vector<Edge>& edges) {
  System system;
  for (const Edge& edge : edges)
    for (const isl::basic_set& piece : unknowns.aligned_pieces(edge.pairs.wrap().flatten())) {
      const isl::basic_set cone = isl::manage(isl_basic_set_coefficients(piece.copy()));
      const auto add = [&](const poly::Matrix& constraints, poly::Matrix& rows) {
        for (const poly::Row& constraint : constraints) {
          rows.push_back(unknowns.difference_at(edge, {constraint.begin() + 1, constraint.end()}));
          rows.back().push_back(0);
        }
      };
      add(poly::equalities(cone), system.equalities);
      add(poly::inequalities(cone), system.inequalities);
    }
  return system;
}

/// `edges` without what they say about the loops that are too deep to be part of an axis, or about
/// the range of the sequential loops. The work of Farkas's lemma grows steeply with the dimension.
std::vector<Edge> outer_part(const Scop& scop, std::vector<Edge> edges, int depth, int max_axes) {
  const auto forget = [&](const isl::map& pairs, isl_dim_type side, int statement) {
    const std::vector<int> loops = free_loops(scop, statement, depth);
    if (std::ssize(loops) <= max_axes) return pairs;
    return isl::manage(isl_map_eliminate(pairs.copy(), side, loops[max_axes],
                                         scop.statements[statement].depth() - loops[max_axes]));
  };
  for (Edge& edge : edges) {
    const Statement& source = scop.statements[edge.from];
    const isl::set times = poly::named(
        poly::add_dimensions(run_times(source, depth), source.depth() - depth), source.name);
    const isl::map pairs =
        forget(forget(edge.pairs, isl_dim_in, edge.from), isl_dim_out, edge.to).coalesce();
    edge.pairs = depth > 0 ? pairs.gist_domain(times) : pairs;
  }
  return edges;
}

/// The least solution that is not negative: by each of `objectives`, and then by each unknown.
std::optional<poly::Row> minimise(isl::ctx context, System system, const poly::Matrix& objectives) {
  const auto count = static_cast<int>(objectives.front().size());
  for (int at = 0; at < count; ++at) {
    system.inequalities.emplace_back(count + 1);
    system.inequalities.back()[at] = 1;
  }
  const auto to_isl = [&](poly::Matrix rows) {
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    isl_mat* matrix = isl_mat_alloc(context.get(), rows.size(), count + 1);
    for (int row = 0; std::cmp_less(row, rows.size()); ++row)
      for (int at = 0; at <= count; ++at)
        matrix =
            isl_mat_set_element_val(matrix, row, at, isl::val(context, rows[row][at]).release());
    return matrix;
  };
  isl::set solutions = isl::manage(isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context.get(), 0, count), to_isl(system.equalities),
      to_isl(system.inequalities), isl_dim_set, isl_dim_div, isl_dim_param, isl_dim_cst));
  if (solutions.is_empty()) return {};

  // isl's lexmin adds cuts, and on these systems it can add them for seconds.
  const auto settle = [&](const isl::aff& objective) {
    const std::int64_t least = poly::to_integer(solutions.min_val(objective));
    solutions = solutions.intersect(objective.eq_set(poly::constant(solutions, least)));
    return least;
  };
  for (const poly::Row& weights : objectives) {
    isl::aff sum = poly::constant(solutions, 0);
    for (int at = 0; at < count; ++at)
      sum = sum.add(poly::variable(solutions, at).scale(weights[at]));
    settle(sum);
  }
  poly::Row solution(count);
  for (int at = 0; at < count; ++at) solution[at] = settle(poly::variable(solutions, at));
  return solution;
}

}  // namespace

Coordinates find_band(const Scop& scop, const Group& group, const std::vector<Edge>& edges,
                      int depth, int max_axes) {
  const Unknowns unknowns(scop, group, group.size() > kMaxFunctions);
  if (unknowns.functions() > kMaxFunctions) return {};
  const std::vector<int> heavy = heavy_statements(scop, group, depth);
  System forward = forward_edges(unknowns, outer_part(scop, edges, depth, max_axes));

  // Unknowns are not negative, so a loop that counts down is taken mirrored.
  poly::Row signs(unknowns.count(), 1);
  // Skews come first, and shifts second.
  poly::Matrix objectives{poly::Row(unknowns.count(), 1), poly::Row(unknowns.count(), 0)};
  for (const int statement : group) {
    objectives[0][unknowns.of_constant(statement)] = 0;
    objectives[1][unknowns.of_constant(statement)] = 1;
    for (int level = 0; level < scop.statements[statement].depth(); ++level)
      if (scop.statements[statement].loops[level].counts_down)
        signs[unknowns.of_counter(statement, level)] = -1;
  }
  const auto mirror = [&](poly::Row& row) {
    std::transform(signs.begin(), signs.end(), row.begin(), row.begin(), std::multiplies{});
  };
  std::ranges::for_each(forward.equalities, mirror);
  std::ranges::for_each(forward.inequalities, mirror);

  Coordinates coordinates;
  for (int axis = 0;
       axis < max_axes && std::cmp_less(axis, free_loops(scop, heavy.front(), depth).size());
       ++axis) {
    System system = forward;
    const auto bound = [&](poly::Matrix& rows, std::size_t unknown, std::int64_t limit) {
      rows.emplace_back(unknowns.count() + 1);
      rows.back()[unknown] = -1;
      rows.back().back() = limit;
    };
    for (const int statement : heavy) {
      const int own = free_loops(scop, statement, depth)[axis];
      for (int level = 0; level < scop.statements[statement].depth(); ++level)
        if (level < own)
          bound(system.inequalities, unknowns.of_counter(statement, level), kMaxSkew);
        else
          bound(system.equalities, unknowns.of_counter(statement, level), level == own ? 1 : 0);
      for (std::size_t at = 0; at < scop.parameters.size(); ++at)
        bound(system.equalities, unknowns.of_parameter(statement, at), 0);
      bound(system.inequalities, unknowns.of_constant(statement), kMaxSkew * kMaxSkew);
    }
    // A lighter statement in the same loop should follow it, though constant bounds may not force
    // that.
    System aligned = system;
    const int lead_loop = free_loops(scop, heavy.front(), depth)[axis];
    for (const int statement : group)
      if (common_depth(scop, {heavy.front(), statement}) > lead_loop &&
          std::ranges::count(free_loops(scop, statement, depth), lead_loop) > 0)
        bound(aligned.equalities, unknowns.of_counter(statement, lead_loop), 1);
    std::optional<poly::Row> solution = minimise(scop.context.ctx(), aligned, objectives);
    if (!solution) solution = minimise(scop.context.ctx(), system, objectives);
    if (!solution) break;
    mirror(*solution);
    for (const int statement : group)
      coordinates[statement].push_back(unknowns.function(*solution, statement));
  }
  return coordinates;
}

}  // namespace toroid
