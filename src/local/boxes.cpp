#include "local/boxes.h"

#include <algorithm>

namespace toroid {
namespace {

isl::set broken_dependences(const Instances& instances, const std::vector<Edge>& edges,
                            int statement, const Contraction& contraction) {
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
    std::vector<int> apart = contraction.batch;
    apart.insert(apart.end(), {contraction.rows, contraction.columns});
    for (const int level : apart)
      blocks = blocks.unite(poly::differing_at(pairs, level).wrap().params());
  }
  return blocks;
}

}  // namespace

BoxedContraction box_contraction(const Instances& instances, const std::vector<Edge>& edges,
                                 int statement, const Contraction& contraction) {
  const isl::set& points = instances.at(statement);
  std::vector<int> sides = contraction.summed;
  sides.insert(sides.end(), {contraction.rows, contraction.columns});

  // { corner -> point }, where a corner has 0 for each side of the box.
  isl_map* related = isl_map_universe(points.space().map_from_set().release());
  for (int level = 0; level < poly::dimensions(points); ++level)
    related = std::ranges::count(sides, level) > 0
                  ? isl_map_fix_si(related, isl_dim_in, level, 0)
                  : isl_map_equate(related, isl_dim_in, level, isl_dim_out, level);
  isl::map box = isl::manage(related);
  const isl::map members = box.intersect_range(points);

  Task task{statement, members.domain().coalesce(), {}, contraction, {}};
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
  return {task,
          holes.unite(broken_dependences(instances, edges, statement, contraction)).coalesce()};
}

}  // namespace toroid
