#include "mapping/owner_computes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/graph.h"
#include "mapping/restructure.h"
#include "mapping/unknowns.h"

namespace toroid {
namespace {

using Phases = std::vector<Phase>;

constexpr int kMaxPipelineAxes = 3;

bool never_falls(const Coordinates& coordinates, int axis, const std::vector<Edge>& edges) {
  return std::ranges::all_of(edges, [&](const Edge& edge) {
    return edge.pairs.apply_domain(coordinates.at(edge.from)[axis].as_map())
        .apply_range(coordinates.at(edge.to)[axis].as_map())
        .is_subset(isl::map(edge.pairs.ctx(), "{ [from] -> [to] : to >= from }"));
  });
}

/// Cuts a region into phases in which no dependence joins different owners.
class PhaseFinder {
 public:
  PhaseFinder(const Mapping& mapping, const Ownership& owners)
      : scop_(&mapping.scop), dependences_(&mapping.dependences), owners_(&owners) {}

  [[nodiscard]] Phases as_written(const Group& group, int depth) const {
    Phases phases;
    for (const Group& child : children_at(*scop_, group, depth))
      llvm::append_range(phases, stays_together(child, depth) ? by_grid_use(child, depth)
                                                              : as_written(child, depth + 1));
    return phases;
  }

  [[nodiscard]] Phases restructured(const Group& group, int depth) const {
    Phases phases;
    for (const Group& cycle : ordered_cycles(group, edges(group, depth))) {
      if (const auto joined = phases.empty() ? std::nullopt : fused(phases.back(), cycle, depth))
        phases.back() = *joined;
      else if (stays_together(cycle, depth))
        phases.push_back(owners_->phase_of(*scop_, cycle, depth));
      else if (const std::optional<Phase> band = pipeline(cycle, depth))
        phases.push_back(*band);
      else
        llvm::append_range(phases, restructured(cycle, depth + 1));
    }
    return phases;
  }

 private:
  [[nodiscard]] const Owner& owner(int statement) const {
    return owners_->of(scop_->statements[statement]);
  }

  [[nodiscard]] std::vector<Edge> edges(const Group& group, int depth) const {
    std::vector<Edge> all = edges_within(dependences_->edges, group, depth);
    llvm::append_range(all, private_ties(*scop_, group, depth));
    return all;
  }

  [[nodiscard]] bool stays_together(const Group& group, int depth) const {
    return std::ranges::all_of(edges(group, depth), [&](const Edge& edge) {
      return are_together(owner(edge.from), owner(edge.to), edge.pairs);
    });
  }

  [[nodiscard]] bool has_one_grid_use(const Group& group) const {
    return std::ranges::all_of(
        group, [&](int statement) { return owner(statement).uses == owner(group.front()).uses; });
  }

  /// Requires: `group` stays together, so no dependence joins the phases.
  [[nodiscard]] Phases by_grid_use(Group group, int depth) const {
    Phases phases;
    while (!group.empty()) {
      const int first = group.front();
      const auto rest = std::stable_partition(group.begin(), group.end(), [&](int statement) {
        return has_one_grid_use({first, statement});
      });
      phases.push_back(owners_->phase_of(*scop_, {group.begin(), rest}, depth));
      group.erase(group.begin(), rest);
    }
    return phases;
  }

  [[nodiscard]] std::optional<Phase> fused(const Phase& last, const Group& cycle, int depth) const {
    const Group both = united(last.statements, cycle);
    if (last.depth != depth || !has_one_grid_use(both) || !stays_together(both, depth)) return {};
    return owners_->phase_of(*scop_, both, depth);
  }

  /// Blocks form a pipeline if every dependence leads to the same block or a later one.
  [[nodiscard]] std::optional<Phase> pipeline(const Group& cycle, int depth) const {
    const std::vector<GridUse>& uses = owner(cycle.front()).uses;
    if (!has_one_grid_use(cycle) || std::ssize(uses) >= kMaxPipelineAxes ||
        std::ranges::any_of(
            uses, [](const GridUse& use) { return use.spread.kind != Spread::Kind::Block; }))
      return {};
    Phase phase = owners_->phase_of(*scop_, cycle, depth);
    const std::vector<Edge> inside = edges(cycle, depth);
    for (int axis = 0; axis < phase.axes(); ++axis)
      if (!never_falls(phase.coordinates, axis, inside)) return {};

    const int lead = heavy_statements(*scop_, cycle, depth).front();
    const auto is_folded = [&](int level) {
      return std::ranges::any_of(phase.coordinates.at(lead), [&](const isl::aff& coordinate) {
        return poly::depends_on(coordinate, level);
      });
    };
    // Without a loop to step along, each block runs in one go.
    Coordinates steps = counter_in(cycle, {});
    bool steps_last = false;
    for (int level = common_depth(*scop_, cycle) - 1; level >= depth; --level)
      if (const Coordinates counter = counter_in(cycle, level);
          !is_folded(level) && never_falls(counter, 0, inside)) {
        steps = counter;
        steps_last = std::ranges::any_of(first_axes(level), is_folded);
      }
    phase.kind = Phase::Kind::Pipeline;
    phase.stepped = steps_last ? phase.axes() : 0;
    for (auto& [statement, axes] : phase.coordinates)
      axes.insert(axes.begin() + *phase.stepped, steps.at(statement).front());
    for (Fold& fold : phase.folds) fold.axis += steps_last ? 0 : 1;
    return phase;
  }

  /// The counter of loop `level`, growing with time; without a level, 0.
  [[nodiscard]] Coordinates counter_in(const Group& group, std::optional<int> level) const {
    Coordinates counters;
    for (const int position : group) {
      const Statement& statement = scop_->statements[position];
      counters[position] = {level ? poly::variable(statement.domain, *level)
                                        .scale(statement.loops[*level].counts_down ? -1 : 1)
                                  : poly::constant(statement.domain, 0)};
    }
    return counters;
  }

  const Scop* scop_;
  const Dependences* dependences_;
  const Ownership* owners_;
};

/// The planner sends a value right after the phase that writes it. So a value that is to leave at
/// another time gets a relay: a statement on its owner that writes it again at that time.
class Relays {
 public:
  Relays(Mapping& mapping, Ownership& owners)
      : mapping_(&mapping), scop_(&mapping.scop), owners_(&owners) {}

  /// For the values from before the region that other ranks than their owners read. Rank 0 works in
  /// the program's memory, so an array that the region must not write travels as a copy.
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

  /// For the values that a phase inside sequential loops writes and nothing needs until some of
  /// those loops end. Returns whether there were any.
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
    const std::vector<isl::aff> subscripts = counters_of(reads.range());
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
    const int variable = static_cast<int>(
        std::ranges::find(scop_->variables, poly::name_of(values.range()), &Variable::name) -
        scop_->variables.begin());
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
    const std::vector<isl::aff> counters = counters_of(instances);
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

Mapping follow_layouts(const Scop& scop, const Dependences& dependences,
                       const std::vector<ArrayLayout>& layouts, bool restructures) {
  Mapping mapping{std::string(restructures ? kOwnerStrategy : kAsWrittenStrategy), scop,
                  dependences};
  mapping.keeps_folds = true;
  Ownership owners(mapping.scop, dependences, layouts);
  if (mapping.scop.variables.size() > scop.variables.size())
    mapping.dependences = analyse_dependences(mapping.scop);
  const auto find_phases = [&] {
    const PhaseFinder finder(mapping, owners);
    const Group all = all_statements(mapping.scop);
    mapping.phases = restructures ? finder.restructured(all, 0) : finder.as_written(all, 0);
  };
  Relays relays(mapping, owners);
  relays.add_for_first_values();
  find_phases();
  if (relays.add_for_late_readers()) find_phases();
  return mapping;
}

}  // namespace toroid
