#include "local/schedule_tree.h"

#include <isl/schedule_node.h>

namespace toroid {

namespace {

isl::multi_union_pw_aff on_leaves(const Subtree& body,
                                  const std::function<isl::aff(const isl::set&)>& counter_of) {
  isl::union_pw_aff counter = counter_of(body.leaves.front());
  for (std::size_t at = 1; at < body.leaves.size(); ++at)
    counter = counter.union_add(counter_of(body.leaves[at]));
  return counter;
}

/// Splits a loop of `band` where the ranges of its statements differ.
isl::schedule_node separated(const isl::schedule_node& band, const Subtree& body, int member) {
  if (body.leaves.size() == 1) return band;
  return band.as<isl::schedule_node_band>().member_set_ast_loop_separate(member);
}

}  // namespace

Subtree leaf(const isl::set& instances) {
  return {isl::schedule::from_domain(instances), {instances}};
}

Subtree sequence(const std::vector<Subtree>& parts) {
  Subtree whole = parts.front();
  for (std::size_t at = 1; at < parts.size(); ++at) {
    whole.schedule =
        isl::manage(isl_schedule_sequence(whole.schedule.release(), parts[at].schedule.copy()));
    whole.leaves.insert(whole.leaves.end(), parts[at].leaves.begin(), parts[at].leaves.end());
  }
  return whole;
}

Subtree unless(const isl::set& parameters, const Subtree& body) {
  const isl::id mark(parameters.ctx(), "unless", parameters);
  return {body.schedule.root().child(0).insert_mark(mark).schedule(), body.leaves};
}

Subtree loop_over(const Subtree& body, int position, bool counts_down, LoopKind kind,
                  int usual_count) {
  const auto counter = [&](const isl::set& instances) {
    return poly::variable(instances, position < 0 ? poly::dimensions(instances) - 1 : position)
        .scale(counts_down ? -1 : 1);
  };
  isl::schedule_node band =
      body.schedule.root().child(0).insert_partial_schedule(on_leaves(body, counter));
  if (kind >= LoopKind::Innermost) band = separated(band, body, 0);
  if (kind == LoopKind::Independent || kind == LoopKind::Unrolled || usual_count > 0)
    band = band.insert_mark(
        isl::id(band.ctx(), "hint", LoopHint{kind == LoopKind::Independent, usual_count}));
  return {band.schedule(), body.leaves};
}

Subtree loop_over_waves(const Subtree& body, int outer, int slope) {
  const auto row = [&](const isl::set& instances) { return poly::variable(instances, outer); };
  const auto wave = [&](const isl::set& instances) {
    return poly::variable(instances, outer + 1).add(row(instances).scale(slope));
  };
  const isl::schedule_node band = body.schedule.root().child(0).insert_partial_schedule(
      on_leaves(body, wave).flat_range_product(on_leaves(body, row)));
  return {separated(band, body, 1).schedule(), body.leaves};
}

isl::schedule with_full_waves_apart(const isl::schedule& schedule) {
  const auto isolate = [](const isl::schedule_node& node) -> isl::schedule_node {
    if (!node.isa<isl::schedule_node_band>() || node.as<isl::schedule_node_band>().n_member() != 2)
      return node;
    const isl::union_set reached =
        isl::manage(isl_schedule_node_get_prefix_schedule_relation(node.child(0).get())).range();
    if (reached.is_empty()) return node;
    const isl::set points = reached.as_set().flatten();
    const int row = poly::dimensions(points) - 1;
    const isl::multi_aff same = points.space().identity_multi_aff_on_domain();
    const isl::set first_rows = points.intersect(
        points.preimage(same.set_at(row, same.at(row).add_constant(kWavefrontRows - 1))));
    const isl::set full = poly::add_dimensions(poly::project_out(first_rows, row, 1), 1);
    const isl::map by_outer = poly::inner_by_outer(full, 2);
    return isl::manage(isl_schedule_node_band_member_set_isolate_ast_loop_type(
        isl_schedule_node_band_set_ast_build_options(
            node.copy(), isl::union_set(poly::named(by_outer.wrap(), "isolate")).release()),
        1, isl_ast_loop_unroll));
  };
  return schedule.root().map_descendant_bottom_up(isolate).schedule();
}

}  // namespace toroid
