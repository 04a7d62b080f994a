#include "local/recurrences.h"

#include <algorithm>

#include "analysis/graph.h"
#include "local/instance_cost.h"

namespace toroid {
namespace {

constexpr int kMaxSlope = 3;
/// This much other work costs nothing while a recurrence waits for its last result.
constexpr double kHiddenNanoseconds = 1;

/// The value of counter `level` at which the statement writes an element that it reads all along.
std::optional<isl::pw_aff> find_pivot(const Scop& scop, const Statement& statement, int level) {
  const std::vector<isl::pw_aff> written = written_subscripts(statement);
  const auto step = written.empty() ? std::nullopt : poly::linear_part(written.back());
  if (!step || (*step)[level] != 1) return {};
  const int variable = std::ranges::find(statement.accesses, true, &Access::is_write)->variable;
  std::optional<isl::pw_aff> pivot;
  for_each_load(statement, [&](const Expr& load) {
    const auto read = affine_subscripts(statement, load);
    if (read && read->size() == written.size() &&
        statement.accesses[load.id].variable == variable &&
        std::ranges::none_of(load.operands, [&](const ExprPtr& subscript) {
          return varies_with(scop, statement, subscript, level);
        }))
      pivot = read->back().sub(written.back()).add(poly::variable(statement.domain, level));
  });
  return pivot;
}

/// The part of `edges` that joins members of `instances`.
std::vector<Edge> edges_among(const std::vector<Edge>& edges, const Instances& instances) {
  std::vector<Edge> among;
  for (const Edge& edge : edges)
    if (instances.contains(edge.from) && instances.contains(edge.to))
      among.push_back({edge.from, edge.to,
                       edge.pairs.intersect_domain(instances.at(edge.from))
                           .intersect_range(instances.at(edge.to))});
  return among;
}

}  // namespace

std::optional<std::vector<Instances>> split_at_pivot(const Scop& scop, const Instances& instances,
                                                     const std::vector<Edge>& edges, int level) {
  const auto& [statement, points] = *instances.begin();
  const Statement& own = scop.statements[statement];
  const std::optional<isl::pw_aff> pivot =
      instances.size() == 1 ? find_pivot(scop, own, level) : std::nullopt;
  if (!pivot || own.loops[level].counts_down) return {};
  const isl::pw_aff counter = poly::variable(own.domain, level);
  std::vector<Instances> parts;
  for (const isl::set& side :
       {counter.lt_set(*pivot), counter.eq_set(*pivot), counter.gt_set(*pivot)}) {
    const Instances part{{statement, points.intersect(side)}};
    if (!is_parallel(edges_among(edges, part), level)) return {};
    if (!part.at(statement).is_empty()) parts.push_back(part);
  }
  return parts;
}

std::optional<std::vector<Group>> split_off_recurrences(const Scop& scop, const Group& group,
                                                        const std::vector<Edge>& edges, int level) {
  const auto is_free = [&](const Group& part) {
    return is_parallel(edges_within(edges, part, level), level);
  };
  std::vector<Group> loops;
  // Recurrences stay together, so that their latencies overlap.
  for (const Group& cycle : ordered_cycles(group, edges))
    if (!loops.empty() &&
        (is_free(united(loops.back(), cycle)) || (!is_free(loops.back()) && !is_free(cycle))))
      loops.back() = united(loops.back(), cycle);
    else
      loops.push_back(cycle);
  double free_nanoseconds = 0;
  for (const Group& loop : loops)
    if (is_free(loop))
      for (const int statement : loop)
        free_nanoseconds += scalar_nanoseconds(scop.statements[statement]);
  return loops.size() > 1 && free_nanoseconds > kHiddenNanoseconds ? std::optional(loops)
                                                                   : std::nullopt;
}

std::optional<int> wavefront_slope(const Scop& scop, const Group& group,
                                   const std::vector<Edge>& edges, int outer) {
  const int inner = outer + 1;
  const auto suits = [&](int statement) {
    const Statement& own = scop.statements[statement];
    return own.depth() == inner + 1 && !own.loops[outer].counts_down &&
           !own.loops[inner].counts_down &&
           std::ranges::none_of(own.accesses, [&](const Access& access) {
             const Variable& variable = scop.variables[access.variable];
             return (access.is_write && is_integer(variable.type)) ||
                    variable.private_depth == inner;
           });
  };
  if (common_depth(scop, group) <= inner || !std::ranges::all_of(group, suits) ||
      is_parallel(edges_within(edges, group, inner), inner))
    return {};
  for (int slope = 1; slope <= kMaxSlope; ++slope) {
    const auto wave = [&](int statement) {
      const isl::set& domain = scop.statements[statement].domain;
      return isl::pw_aff(
          poly::variable(domain, inner).add(poly::variable(domain, outer).scale(slope)));
    };
    if (std::ranges::all_of(edges, [&](const Edge& edge) {
          return poly::differing_at(edge.pairs, outer)
              .is_subset(isl::manage(
                  isl_pw_aff_lt_map(wave(edge.from).release(), wave(edge.to).release())));
        }))
      return slope;
  }
  return {};
}

std::optional<Reduction> lane_reduction(const Scop& scop, const Statement& statement, int level,
                                        bool reassociate) {
  const Node& update = statement.body.front();
  if (statement.body.size() != 1 || statement.loops[level].counts_down) return {};
  std::optional<Reduction> reduction = find_reduction(statement, update, reassociate);
  const bool suits = reduction && reduction->can_regroup && !is_complex(update.target->type) &&
                     !varies_with(scop, statement, update.target, level);
  return suits ? reduction : std::nullopt;
}

}  // namespace toroid
