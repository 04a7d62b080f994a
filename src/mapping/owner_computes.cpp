#include "mapping/owner_computes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/graph.h"
#include "mapping/relays.h"

namespace toroid {
namespace {

using Phases = std::vector<Phase>;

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
    return edges_and_ties(*scop_, dependences_->edges, group, depth);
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
  relay_first_values(mapping, owners);
  find_phases();
  if (relay_for_late_readers(mapping, owners)) find_phases();
  return mapping;
}

}  // namespace toroid
