#include "mapping/relays.h"

#include <llvm/ADT/STLExtras.h>

#include "analysis/graph.h"
#include "mapping/restructure.h"

namespace toroid {
namespace {

class Relays {
 public:
  Relays(Mapping& mapping, Ownership& owners)
      : mapping_(&mapping), scop_(&mapping.scop), owners_(&owners) {}

  void add_for_first_values() {
    std::map<int, isl::set> remote;
    std::map<int, std::vector<std::pair<int, int>>> readers;
    for (const int statement : all_statements(*scop_))
      for (const auto& [at, access] : llvm::enumerate(scop_->statements[statement].accesses)) {
        const std::optional<isl::set> elements = remote_first_values(statement, access);
        if (!elements) continue;
        isl::set& all = remote.try_emplace(access.variable, *elements).first->second;
        all = all.unite(*elements);
        readers[access.variable].emplace_back(statement, at);
      }
    for (const auto& [variable, elements] : remote) {
      int to = variable;
      if (!is_written(*scop_, variable)) {
        to = add_copy_of(*scop_, variable);
        for (const auto& [statement, access] : readers.at(variable))
          redirect(*scop_, scop_->statements[statement], access, to);
      }
      plan({0, 0, true}, elements, to, variable);
    }
    commit();
  }

  bool add_for_late_readers() {
    for (const Phase& phase : mapping_->phases)
      for (const isl::map& values : poly::members(mapping_->dependences.values))
        if (contains(phase.statements, statement_of(*scop_, values.domain())))
          plan_for_late_readers(values.uncurry(), phase.depth);
    return commit();
  }

 private:
  [[nodiscard]] std::optional<isl::set> remote_first_values(int statement,
                                                            const Access& access) const {
    // An element behind a condition on data may not exist, so no statement may copy it.
    if (access.is_write || !access.is_certain || !owners_->has_layout(access.variable) ||
        scop_->variables[access.variable].is_temporary())
      return {};
    const isl::map reads = access.relation.intersect(
        mapping_->dependences.live_in.extract_map(access.relation.space()));
    const std::vector<isl::aff> subscripts = poly::counters_of(reads.range());
    const auto home = owners_->of_element(access.variable, {subscripts.begin(), subscripts.end()});
    if (reads.is_empty() ||
        is_at_hand(*home, owners_->of(scop_->statements[statement]), reads.reverse()))
      return {};
    return stored_elements(scop_->variables[access.variable], reads).range();
  }

  /// `values` is { [writer -> reader] -> element }, and the writer's phase is `depth` loops deep.
  void plan_for_late_readers(const isl::map& values, int depth) {
    const isl::map pairs = values.domain().unwrap();
    const int writer = statement_of(*scop_, pairs.domain());
    const int reader = statement_of(*scop_, pairs.range());
    const int variable = variable_of(*scop_, values.range());
    if (!owners_->has_layout(variable) || is_at_hand(owners_->of(scop_->statements[writer]),
                                                     owners_->of(scop_->statements[reader]), pairs))
      return;
    const int shared = common_depth(*scop_, {writer, reader});
    for (int level = 0; level < depth && level <= shared; ++level) {
      // The pairs that loop `level - 1` carries, and those that no loop carries.
      isl::map chosen = level == shared ? poly::equate_prefix(pairs, level) : pairs.subtract(pairs);
      if (level > 0)
        chosen = chosen.unite(poly::differing_at(poly::equate_prefix(pairs, level - 1), level - 1));
      const isl::map written =
          stored_elements(scop_->variables[variable],
                          values.intersect_domain(chosen.wrap()).domain_factor_domain());
      if (written.is_empty()) continue;
      plan({writer, level, false},
           poly::project_out(written.wrap().flatten(), level,
                             scop_->statements[writer].depth() - level),
           variable, variable);
    }
  }

  /// `instances` has the counters at `place`, and then the subscripts.
  void plan(const Insertion& place, const isl::set& instances, int to, int from) {
    for (Copy& known : planned_)
      if (known.to == to && known.place.depth == place.depth &&
          (known.place.statement == place.statement ||
           common_depth(*scop_, {known.place.statement, place.statement}) > place.depth)) {
        known.instances = known.instances.unite(instances);
        return;
      }
    const std::vector<isl::aff> counters = poly::counters_of(instances);
    planned_.push_back(
        {place, instances, {counters.begin() + place.depth, counters.end()}, to, from});
  }

  bool commit() {
    if (planned_.empty()) return false;
    for (const auto& [name, copy] : llvm::zip(add_copies(*scop_, planned_), planned_))
      owners_->add(scop_->statements[statement_named(*scop_, name)], copy.from);
    planned_.clear();
    mapping_->dependences = analyse_dependences(*scop_);
    return true;
  }

  Mapping* mapping_;
  Scop* scop_;
  Ownership* owners_;
  std::vector<Copy> planned_;
};

}  // namespace

void relay_first_values(Mapping& mapping, Ownership& owners) {
  Relays(mapping, owners).add_for_first_values();
}

bool relay_for_late_readers(Mapping& mapping, Ownership& owners) {
  return Relays(mapping, owners).add_for_late_readers();
}

}  // namespace toroid
