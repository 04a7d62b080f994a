#include "local/boxes.h"

#include <algorithm>

namespace toroid {
namespace {

constexpr int kThinBox = 3;

isl::set broken_dependences(const Instances& instances, const std::vector<Edge>& edges,
                            int statement, const std::vector<int>& independent) {
  isl::set blocks = isl::set::empty(instances.at(statement).params().space());
  const auto side = [&](int other) { return std::clamp(other - statement, -1, 1); };
  for (const Edge& edge : edges) {
    const bool is_own = edge.from == statement && edge.to == statement;
    if (!is_own && side(edge.from) <= side(edge.to)) continue;
    const isl::map pairs =
        edge.pairs.intersect_domain(instances.at(edge.from)).intersect_range(instances.at(edge.to));
    if (!is_own) {
      blocks = blocks.unite(pairs.wrap().params());
      continue;
    }
    for (const int level : independent)
      blocks = blocks.unite(poly::differing_at(pairs, level).wrap().params());
  }
  return blocks;
}

}  // namespace

std::optional<Boxed> box_statement(const Instances& instances, const std::vector<Edge>& edges,
                                   int statement, const std::vector<int>& sides,
                                   const std::vector<int>& independent) {
  const isl::set& points = instances.at(statement);

  // { any point -> the points of its box }; the corner with 0 for each side stands for the box.
  isl::map box = isl::map::universe(points.space().map_from_set());
  isl::set corners = isl::set::universe(points.space());
  for (int level = 0; level < poly::dimensions(points); ++level) {
    if (std::ranges::count(sides, level) > 0)
      corners = isl::manage(isl_set_fix_si(corners.release(), isl_dim_set, level, 0));
    else
      box = isl::manage(isl_map_equate(box.release(), isl_dim_in, level, isl_dim_out, level));
  }
  const isl::map members = box.intersect_range(points);

  Task task{statement, members.domain().intersect(corners).coalesce()};
  for (const int level : sides) {
    const isl::map counter = poly::variable(points, level).as_map();
    const isl::pw_aff first = members.apply_range(counter).lexmin_pw_multi_aff().at(0).coalesce();
    const isl::pw_aff last = members.apply_range(counter).lexmax_pw_multi_aff().at(0).coalesce();
    const isl::pw_aff own = poly::variable(points, level);
    box = box.intersect(isl::manage(isl_pw_aff_le_map(first.copy(), own.copy())))
              .intersect(isl::manage(isl_pw_aff_ge_map(last.copy(), own.copy())));
    task.box.emplace(level, std::pair(first, last));
  }
  const isl::set holes = box.subtract(members).wrap().params();
  const isl::set exceptions =
      holes.unite(broken_dependences(instances, edges, statement, independent));
  if (exceptions.is_empty()) return Boxed{task, {}};

  // Thin boxes escape in many special ways, which would only make the test for a box longer.
  isl::set wide = task.instances;
  for (const auto& [level, bounds] : task.box) {
    const isl::set thick =
        wide.intersect(bounds.first.add_constant(kThinBox).le_set(bounds.second));
    if (!thick.is_empty()) wide = thick;
  }
  const isl::set suitable = wide.params().coalesce().subtract(exceptions).coalesce();
  if (suitable.is_empty()) return {};
  task.instances = task.instances.intersect_params(suitable).coalesce();
  return Boxed{task, suitable};
}

}  // namespace toroid
