#include "analysis/dependences.h"

#include <algorithm>

namespace toroid {

isl::union_map accesses_of(const Scop& scop, bool writes, std::optional<int> variable) {
  isl::union_map all = isl::union_map::empty(scop.context.ctx());
  for (const Statement& statement : scop.statements)
    for (const Access& access : statement.accesses)
      if (access.is_write == writes && access.variable == variable.value_or(access.variable))
        all = all.unite(access.relation);
  return all;
}

isl::union_flow dataflow(const isl::union_map& reads, const isl::union_map& writes,
                         const isl::union_map& order) {
  return isl::union_access_info(reads)
      .set_must_source(writes)
      .set_schedule_map(order)
      .compute_flow();
}

isl::union_map last_writes(const isl::union_map& writes, const isl::union_map& order) {
  if (writes.is_injective()) return writes;
  return writes.reverse()
      .apply_range(order)
      .lexmax()
      .apply_range(order.reverse())
      .reverse()
      .coalesce();
}

int statement_of(const Scop& scop, const isl::set& instances) {
  return static_cast<int>(
      std::ranges::find(scop.statements, poly::name_of(instances), &Statement::name) -
      scop.statements.begin());
}

std::vector<Edge> as_edges(const Scop& scop, const isl::union_map& pairs) {
  std::vector<Edge> edges;
  for (const isl::map& part : poly::members(pairs))
    edges.push_back({statement_of(scop, part.domain()), statement_of(scop, part.range()), part});
  return edges;
}

Dependences analyse_dependences(const Scop& scop) {
  const isl::union_map order = sequential_order(scop);
  const isl::union_map reads = accesses_of(scop, false);
  const isl::union_map writes = accesses_of(scop, true);
  const isl::union_flow flow = dataflow(reads, writes, order);
  // With time reversed, the last write before an access is the next one after it.
  const isl::union_map overwrites =
      dataflow(reads.unite(writes), writes, sequential_order(scop, true))
          .must_dependence()
          .reverse();

  return {flow.full_must_dependence(), flow.may_no_source().coalesce(),
          as_edges(scop, flow.must_dependence().unite(overwrites).coalesce())};
}

}  // namespace toroid
