#include "local/schedule_tree.h"

namespace toroid {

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
  std::optional<isl::union_pw_aff> counter;
  for (const isl::set& instances : body.leaves) {
    const isl::union_pw_aff own =
        poly::variable(instances, position < 0 ? poly::dimensions(instances) - 1 : position)
            .scale(counts_down ? -1 : 1);
    counter = counter ? counter->union_add(own) : own;
  }
  if (!counter) return body;
  isl::schedule_node band = body.schedule.root().child(0).insert_partial_schedule(*counter);
  if (kind != LoopKind::Outer && body.leaves.size() > 1)
    band = band.as<isl::schedule_node_band>().member_set_ast_loop_separate(0);
  if (kind == LoopKind::Independent) band = band.insert_mark("independent");
  return {band.schedule(), body.leaves};
}

}  // namespace toroid
