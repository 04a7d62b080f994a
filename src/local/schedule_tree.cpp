#include "local/schedule_tree.h"

namespace toroid {

namespace {

isl::schedule_node band_around(const Subtree& body,
                               const std::function<isl::aff(const isl::set&)>& counter_of) {
  isl::union_pw_aff counter = counter_of(body.leaves.front());
  for (std::size_t at = 1; at < body.leaves.size(); ++at)
    counter = counter.union_add(counter_of(body.leaves[at]));
  return body.schedule.root().child(0).insert_partial_schedule(counter);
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

Subtree when(const isl::set& parameters, const Subtree& body) {
  const isl::union_set instances = body.schedule.domain().intersect_params(parameters);
  return {isl::manage(isl_schedule_intersect_domain(body.schedule.copy(), instances.copy())),
          body.leaves};
}

Subtree loop_over(const Subtree& body, int position, bool counts_down, LoopKind kind) {
  isl::schedule_node band = band_around(body, [&](const isl::set& instances) {
    return poly::variable(instances, position < 0 ? poly::dimensions(instances) - 1 : position)
        .scale(counts_down ? -1 : 1);
  });
  if (kind != LoopKind::Outer && body.leaves.size() > 1)
    band = band.as<isl::schedule_node_band>().member_set_ast_loop_separate(0);
  if (kind == LoopKind::Independent) band = band.insert_mark("independent");
  return {band.schedule(), body.leaves};
}

Subtree loop_over_waves(const Subtree& body, int outer, int slope) {
  const auto wave = [&](const isl::set& instances) {
    return poly::variable(instances, outer + 1).add(poly::variable(instances, outer).scale(slope));
  };
  return {band_around(body, wave).schedule(), body.leaves};
}

}  // namespace toroid
