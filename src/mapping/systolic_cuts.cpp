#include "mapping/systolic_cuts.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/graph.h"
#include "mapping/candidates.h"
#include "mapping/phases.h"
#include "mapping/restructure.h"

namespace toroid {
namespace {

/// The values of `axis`, if it is one loop and each value has the same iterations of the others.
/// The strips then have equal numbers of cells, whatever else runs at the array's edge.
std::optional<isl::set> even_range(const isl::set& iterations, const poly::Row& axis) {
  if (poly::dot(axis, axis) != 1) return {};
  const isl::map place = poly::weighted_sum(axis, poly::counters_of(iterations)).as_map();
  isl::set values = iterations.apply(place);
  const isl::set across =
      isl::manage(isl_set_eliminate(iterations.copy(), isl_dim_set, poly::pivot_of(axis), 1));
  if (!across.intersect(values.apply(place.reverse())).is_subset(iterations)) return {};
  return values;
}

/// Turns one region into the phases of one cut. Statements move and multiply on the way, so they
/// are known by name.
class ArrayBuilder {
 public:
  ArrayBuilder(Mapping& mapping, const poly::Row& projection)
      : mapping_(&mapping),
        scop_(&mapping.scop),
        recurrence_(find_recurrence(mapping.scop, mapping.dependences)),
        array_(choose_array(derive_arrays(*scop_, recurrence_), projection,
                            scop_->statements[recurrence_.lead].location)) {
    for (const int statement : recurrence_.statements)
      points_[name_of(statement)] = poly::counters_of(scop_->statements[statement].domain);
  }

  void build(ArrayCut cut, const Spread& fold) {
    const poly::Matrix folded = poly::multiply(axes_of(cut), array_.allocation);
    const bool is_lockstep =
        !std::ranges::all_of(folded, [&](const poly::Row& axis) { return is_one_way(axis); });
    const Statement lead = scop_->statements[recurrence_.lead];
    take_in_sources();
    const std::vector<Copy> entries = redirect_broadcasts();
    separate_from_the_rest();
    add_entries(entries);
    if (is_lockstep) add_clock();
    mapping_->dependences = analyse_dependences(*scop_);
    for (const Passed& passed : passed_) pass_along(passed);

    const Group inside = members();
    Group before = all_statements(*scop_);
    const Group after(before.begin() + inside.back() + 1, before.end());
    before.resize(inside.front());
    mapping_->phases = find_phases_of(*scop_, mapping_->dependences, before);
    Phase& phase = mapping_->phases.emplace_back(is_lockstep ? lockstep(folded) : pipeline(folded));
    for (Fold& own : phase.folds) {
      own.cyclic = fold.kind == Spread::Kind::Cyclic ? fold.size : 0;
      own.range = even_range(lead.domain, folded[own.dimension]);
    }
    llvm::append_range(mapping_->phases, find_phases_of(*scop_, mapping_->dependences, after));
  }

 private:
  /// A broadcast that reads a copy of its array, which travels.
  struct Passed {
    std::string reader;
    int access = 0;
    poly::Row direction;
  };

  [[nodiscard]] const std::string& name_of(int statement) const {
    return scop_->statements[statement].name;
  }

  [[nodiscard]] Group members() const {
    Group group = all_statements(*scop_);
    std::erase_if(group, [&](int statement) { return !points_.contains(name_of(statement)); });
    return group;
  }

  /// { instance -> iteration of the recurrence }
  [[nodiscard]] isl::map placement(int statement) const {
    const std::vector<isl::aff>& point = points_.at(name_of(statement));
    return poly::graph(scop_->statements[statement].domain, {point.begin(), point.end()});
  }

  [[nodiscard]] bool is_one_way(const poly::Row& axis) const {
    const auto is_forward = [&](const poly::Row& step) { return poly::dot(axis, step) >= 0; };
    return std::ranges::all_of(recurrence_.distances, is_forward) &&
           std::ranges::all_of(array_.flows, is_forward, &Flow::direction);
  }

  /// The cycles of the region, in order, if the array's statements count as one.
  [[nodiscard]] std::vector<Group> cycles_around_array() const {
    std::vector<Edge> edges =
        edges_and_ties(*scop_, mapping_->dependences.edges, all_statements(*scop_), 0);
    const isl::map unused = placement(recurrence_.lead);
    for (const int member : members()) {
      edges.push_back({member, recurrence_.lead, unused});
      edges.push_back({recurrence_.lead, member, unused});
    }
    return ordered_cycles(all_statements(*scop_), edges);
  }

  /// Whether the array can hold `statement` at its point, with no new kind of link.
  [[nodiscard]] bool fits(int statement) const {
    const Group inside = members();
    const auto keeps_to_links = [&](const Edge& edge) {
      if (edge.from != statement && edge.to != statement) return true;
      const auto distances = constant_distances(
          edge.pairs.apply_domain(placement(edge.from)).apply_range(placement(edge.to)));
      return distances && std::ranges::all_of(*distances, [&](const poly::Row& distance) {
               return poly::is_zero(distance) ||
                      llvm::is_contained(recurrence_.distances, distance);
             });
    };
    return llvm::is_contained(cycles_around_array(), inside) &&
           std::ranges::all_of(edges_within(mapping_->dependences.edges, inside, 0),
                               keeps_to_links);
  }

  /// Boundary values, such as the first row of a table, are made in the cell that reads them first.
  void take_in_sources() {
    for (const isl::map& values : poly::members(mapping_->dependences.values)) {
      const isl::map pairs = values.range_factor_domain();
      const int source = statement_of(*scop_, pairs.domain());
      const bool has_privates =
          std::ranges::any_of(scop_->statements[source].accesses, [&](const Access& access) {
            return scop_->variables[access.variable].private_depth > 0;
          });
      if (has_privates || points_.contains(name_of(source)) ||
          !contains(recurrence_.statements, statement_of(*scop_, pairs.range())))
        continue;
      const std::optional<isl::multi_aff> reader = usual_first_partner(*scop_, pairs);
      if (!reader) continue;
      for (int loop = 0; loop < std::ssize(array_.schedule); ++loop)
        points_[name_of(source)].push_back(reader->at(loop));
      if (!fits(source)) points_.erase(name_of(source));
    }
  }

  /// Returns the copies that feed the array where each line of readers begins.
  std::vector<Copy> redirect_broadcasts() {
    std::vector<Copy> entries;
    for (const auto& [broadcast, flow] : llvm::zip(
             recurrence_.broadcasts, llvm::drop_begin(array_.flows, recurrence_.flows.size()))) {
      Statement& reader = scop_->statements[broadcast.statement];
      if (scop_->variables[reader.accesses[broadcast.access].variable].is_temporary()) continue;
      Copy& entry = entries.emplace_back();
      entry.instances = reader.domain.subtract(steps_along(reader.domain, flow.direction).range());
      for_each_load(reader, [&](const Expr& load) {
        if (load.id == broadcast.access) entry.subscripts = *affine_subscripts(reader, load);
      });
      entry.from = reader.accesses[broadcast.access].variable;
      entry.to = add_copy_of(*scop_, entry.from);
      // The statement may read the element more than once.
      const isl::union_map element = reader.accesses[broadcast.access].relation;
      for (int access = 0; access < std::ssize(reader.accesses); ++access)
        if (isl::union_map(reader.accesses[access].relation).is_subset(element))
          redirect(*scop_, reader, access, entry.to);
      passed_.push_back({reader.name, broadcast.access, flow.direction});
    }
    return entries;
  }

  void separate_from_the_rest() {
    std::vector<Group> parts(1);
    for (const Group& cycle : cycles_around_array())
      if (contains(cycle, recurrence_.lead))
        parts.insert(parts.end(), {cycle, {}});
      else
        parts.back() = united(parts.back(), cycle);
    distribute_loops(*scop_, parts);
  }

  void add_entries(std::vector<Copy> entries) {
    for (Copy& entry : entries) entry.place = {members().front(), 0, true};
    for (const std::string& name : add_copies(*scop_, entries))
      points_[name] = poly::counters_of(scop_->statements[statement_named(*scop_, name)].domain);
  }

  void add_clock() {
    std::map<int, isl::aff> ticks;
    for (const int member : members())
      ticks.emplace(member, poly::weighted_sum(array_.schedule, points_.at(name_of(member))));
    for (const auto& [member, old_instance] : wrap_in_loop(*scop_, ticks, "tick"))
      for (isl::aff& coordinate : points_.at(name_of(member)))
        coordinate = poly::composed(coordinate, old_instance);
    for (Passed& passed : passed_)
      passed.direction.insert(passed.direction.begin(),
                              poly::dot(array_.schedule, passed.direction));
  }

  /// Each reader gets the value from the reader before it, which still has it, and no longer from
  /// the copy. The transfer planner then sends it from neighbour to neighbour.
  void pass_along(const Passed& passed) {
    const Statement& reader = scop_->statements[statement_named(*scop_, passed.reader)];
    const isl::map steps = steps_along(reader.domain, passed.direction);
    const isl::union_map reads =
        reader.accesses[passed.access].relation.intersect_domain(steps.range());
    isl::union_map& values = mapping_->dependences.values;
    values = values.subtract_range(reads.wrap())
                 .unite(isl::union_map(steps).apply_range(reads.domain_map().reverse()));
  }

  [[nodiscard]] Phase phase_over(Phase::Kind kind, int depth, const poly::Matrix& axes) const {
    Phase phase{kind, members(), depth};
    for (const int member : phase.statements)
      for (const poly::Row& axis : axes)
        phase.coordinates[member].push_back(poly::weighted_sum(axis, points_.at(name_of(member))));
    phase.parallelism = static_cast<int>(array_.schedule.size()) - 1;
    return phase;
  }

  [[nodiscard]] Phase lockstep(const poly::Matrix& folded) const {
    Phase phase = phase_over(Phase::Kind::Parallel, 1, folded);
    for (int axis = 0; axis < phase.axes(); ++axis) phase.folds.push_back({axis, axis});
    return phase;
  }

  /// The further axes along which nothing flows backwards. Loops come before time, as they keep
  /// tiles upright, and the projected loop first, as its steps stream through the cells.
  [[nodiscard]] poly::Matrix unfolded_axes(poly::Matrix taken) const {
    poly::Matrix choices;
    if (poly::Row loop(array_.projection.size()); !loop.empty()) {
      loop[poly::pivot_of(array_.projection)] = 1;
      choices.push_back(loop);
    }
    llvm::append_range(choices, array_.allocation);
    choices.push_back(array_.schedule);
    poly::Matrix found;
    for (const poly::Row& axis : choices) {
      taken.push_back(axis);
      if (std::ssize(taken) <= kMaxPipelineAxes && is_one_way(axis) &&
          poly::echelon(taken).size() == taken.size())
        found.push_back(axis);
      else
        taken.pop_back();
    }
    // A plane that is cut both ways has one step.
    if (found.empty()) found.emplace_back(array_.schedule.size());
    return found;
  }

  [[nodiscard]] Phase pipeline(const poly::Matrix& folded) const {
    const poly::Matrix others = unfolded_axes(folded);
    poly::Matrix axes = folded;
    // Tiles are long in the last axis, which should run along rows in memory.
    const bool steps_first = std::ssize(folded) + std::ssize(others) == kMaxPipelineAxes;
    axes.insert(steps_first ? axes.begin() : axes.end(), others.front());
    llvm::append_range(axes, llvm::drop_begin(others));
    Phase phase = phase_over(Phase::Kind::Pipeline, 0, axes);
    phase.stepped = steps_first ? 0 : 1;
    for (int dimension = 0; dimension < std::ssize(folded); ++dimension)
      phase.folds.push_back({dimension + (steps_first ? 1 : 0), dimension});
    return phase;
  }

  Mapping* mapping_;
  Scop* scop_;
  Recurrence recurrence_;
  SystolicArray array_;
  /// For each statement in the array, the iteration of the recurrence with which an instance runs.
  std::map<std::string, std::vector<isl::aff>> points_;
  std::vector<Passed> passed_;
};

void make_farm(Mapping& mapping) {
  mapping.phases = find_phases(mapping.scop, mapping.dependences, {});
  const int lead = heavy_statements(mapping.scop, all_statements(mapping.scop), 0).front();
  if (!is_communication_free(mapping) ||
      std::ranges::any_of(mapping.phases, [&](const Phase& phase) {
        return phase.kind != Phase::Kind::Parallel &&
               (phase.kind != Phase::Kind::Serial || contains(phase.statements, lead));
      }))
    throw Refusal{
        mapping.scop.statements[lead].location,
        "a farm needs independent tasks, and dependences join this statement's iterations "
        "into one",
        "put a loop over independent problems into the region, or choose another cut"};
  mapping.is_farm = true;
}

}  // namespace

poly::Matrix axes_of(ArrayCut cut) {
  switch (cut) {
    case ArrayCut::Diagonal: return {{1, -1}};
    case ArrayCut::Orthogonal: return {{1, 0}};
    case ArrayCut::Rectangular: return {{1, 0}, {0, 1}};
    default: return {};
  }
}

Mapping cut_array(const Scop& scop, const Dependences& dependences, ArrayCut cut,
                  const Steering& steering) {
  Mapping mapping{std::string(name_of(cut)), scop, dependences};
  mapping.keeps_folds = true;
  if (cut == ArrayCut::Sequential)
    mapping.phases = {Phase{Phase::Kind::Serial, all_statements(scop)}};
  else if (cut == ArrayCut::Temporal)
    make_farm(mapping);
  else
    ArrayBuilder(mapping, steering.projection).build(cut, steering.fold);
  return mapping;
}

}  // namespace toroid
