#include "support/instances.h"

#include <algorithm>

namespace toroid::testing {
namespace {

using Row = std::vector<long>;

/// Visits each pair of `relation` at the sizes in `fixed`.
void for_each_pair(const isl::map& relation, const isl::set& fixed,
                   const std::function<void(const Row&, const Row&)>& visit) {
  relation.intersect_params(fixed).wrap().foreach_point([&](const isl::point& point) {
    const isl::multi_val values = point.multi_val();
    std::array<Row, 2> sides;
    for (unsigned at = 0; at < values.size(); ++at)
      sides[at < relation.domain_tuple_dim() ? 0 : 1].push_back(
          values.at(static_cast<int>(at)).num_si());
    visit(sides[0], sides[1]);
  });
}

Row time_of(const Statement& statement, const Row& counters) {
  Row time;
  for (int level = 0; level < statement.depth(); ++level) {
    const Loop& loop = statement.loops[level];
    time.insert(time.end(), {loop.position, loop.counts_down ? -counters[level] : counters[level]});
  }
  time.push_back(statement.position);
  return time;
}

void add_instances(std::map<Row, Instance>& by_time, const Mapping& mapping, int position,
                   int statement, const isl::set& fixed) {
  const Scop& scop = mapping.scop;
  const Phase& phase = mapping.phases[position];
  const Statement& own = scop.statements[statement];
  std::vector<isl::pw_aff> axes;
  if (phase.axes() > 0)
    axes.assign(phase.coordinates.at(statement).begin(), phase.coordinates.at(statement).end());
  for_each_pair(poly::graph(own.domain, axes), fixed, [&](const Row& counters, const Row& point) {
    by_time[time_of(own, counters)] = {statement, position, counters, point};
  });
  for (const Access& access : own.accesses) {
    const int whole = scop.variables[access.variable].view_of.value_or(access.variable);
    const Variable& variable = scop.variables[whole];
    if (is_block_private(variable, phase) || is_passed_by_value(scop, whole)) continue;
    for_each_pair(stored_elements(variable, access.relation), fixed,
                  [&](const Row& counters, const Row& subscripts) {
                    Instance& instance = by_time.at(time_of(own, counters));
                    (access.is_write ? instance.writes : instance.reads)
                        .push_back({{variable.name, subscripts}, access.variable});
                  });
  }
}

}  // namespace

std::vector<Instance> list_instances(const Mapping& mapping, const plan::Symbols& sizes) {
  isl::set fixed = poly::universe(mapping.scop.context.ctx(), 0);
  for (int at = 0; at < std::ssize(mapping.scop.parameters); ++at)
    fixed = fixed.intersect(isl::pw_aff(poly::parameter(fixed, mapping.scop.parameters[at].name))
                                .eq_set(poly::constant(fixed, sizes[at])));
  std::map<Row, Instance> by_time;
  for (int phase = 0; phase < std::ssize(mapping.phases); ++phase)
    for (const int statement : mapping.phases[phase].statements)
      add_instances(by_time, mapping, phase, statement, fixed.params());

  std::vector<Instance> instances;
  std::map<Element, Version> memory;
  for (auto& [time, instance] : by_time) {
    for (Touch& read : instance.reads)
      read.version = memory.try_emplace(read.element, kInitial).first->second;
    for (Touch& write : instance.writes)
      memory[write.element] = write.version = std::ssize(instances);
    instances.push_back(std::move(instance));
  }
  return instances;
}

}  // namespace toroid::testing
