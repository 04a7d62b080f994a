#include "analysis/dependences.h"

#include <algorithm>

namespace toroid {

isl::union_map accesses_of(const Scop& scop, bool writes, int variable) {
  isl::union_map all = isl::union_map::empty(scop.context.ctx());
  for (const Statement& statement : scop.statements)
    for (const Access& access : statement.accesses)
      if (access.is_write == writes && access.variable == variable)
        poly::add_to(all, access.relation);
  return all;
}

int statement_of(const Scop& scop, const isl::set& instances) {
  return statement_named(scop, poly::name_of(instances));
}

std::vector<Edge> as_edges(const Scop& scop, const isl::union_map& pairs) {
  std::vector<Edge> edges;
  for (const isl::map& part : poly::members(pairs))
    edges.push_back({statement_of(scop, part.domain()), statement_of(scop, part.range()), part});
  return edges;
}

Dependences analyse_dependences(const Scop& scop, const Dataflows& known) {
  isl::union_map values = isl::union_map::empty(scop.context.ctx());
  isl::union_map live_in = values;
  isl::union_map pairs = values;
  for (const auto& [variable, users] : users_by_variable(scop, all_statements(scop))) {
    const Dataflow flow =
        known.contains(variable) ? known.at(variable) : find_dataflow(scop, variable);
    poly::add_to(values, flow.values);
    poly::add_to(live_in, flow.live_in);
    poly::add_to(pairs, flow.pairs);
    poly::add_to(pairs, find_overwrites(scop, variable));
  }
  return {values, live_in.coalesce(), as_edges(scop, pairs.coalesce())};
}

}  // namespace toroid
