#include "mapping/phases.h"

#include <llvm/ADT/ArrayRef.h>

#include <algorithm>

#include "analysis/graph.h"
#include "mapping/band.h"
#include "mapping/partition.h"

namespace toroid {
namespace {

using Phases = std::vector<Phase>;

bool is_serial(const Phase& phase) { return phase.kind == Phase::Kind::Serial; }

class Finder {
 public:
  Finder(Scop& scop, const Dependences& dependences, const Preferences& preferences)
      : scop_(&scop), dependences_(&dependences), preferences_(preferences) {}

  Phases cut(const Group& group, int depth) {
    Phases phases;
    const std::vector<Group> components = connected_components(group, edges(group, depth));
    for (const Group& component : components)
      for (const Phase& phase : cut_component(component, depth)) append(phases, phase, depth);
    return preferences_.fuses && components.size() > 1 ? fused(phases, depth) : phases;
  }

  [[nodiscard]] const std::optional<Refusal>& rotation_refusal() const { return rotation_refusal_; }

  [[nodiscard]] bool wants_rotation(const Group& group, int depth) const {
    return preferences_.torus && std::ranges::any_of(group, [&](int statement) {
             return !rotating_loops(*scop_, statement, depth, *preferences_.torus).empty();
           });
  }

 private:
  [[nodiscard]] std::vector<Edge> edges(const Group& group, int depth) const {
    return edges_and_ties(*scop_, dependences_->edges, group, depth);
  }

  /// Serial neighbours at this depth join. Running them in the text's order keeps their
  /// dependences.
  static void append(Phases& phases, const Phase& next, int depth) {
    if (!phases.empty() && is_serial(phases.back()) && is_serial(next) &&
        phases.back().depth == depth && next.depth == depth)
      phases.back().statements = united(phases.back().statements, next.statements);
    else
      phases.push_back(next);
  }

  /// The pipeline along three loops, if `group` has one and a product that wants it.
  [[nodiscard]] std::optional<Phase> tiled_product(const Group& group, int depth) const {
    if (std::ranges::none_of(preferences_.tiled_products, [&](int statement) {
          return contains(group, statement) &&
                 free_loops(*scop_, statement, depth).size() == kMaxPipelineAxes;
        }))
      return {};
    const std::optional<Phase> band = pipeline(group, depth);
    return band && band->axes() == kMaxPipelineAxes ? band : std::nullopt;
  }

  Phases cut_component(const Group& component, int depth) {
    if (const auto band = tiled_product(component, depth)) return {*band};
    if (!wants_rotation(component, depth))
      if (const auto whole = partition(component, depth)) return {*whole};
    Phases parts;
    for (const Group& cycle : ordered_cycles(component, edges(component, depth))) {
      const auto band = cycle != component ? tiled_product(cycle, depth) : std::nullopt;
      for (const Phase& phase : band ? Phases{*band} : cut_cycle(cycle, depth))
        append(parts, phase, depth);
    }
    return fused(parts, depth);
  }

  [[nodiscard]] Phases fused(const Phases& parts, int depth) const {
    Phases phases;
    for (llvm::ArrayRef<Phase> rest = parts; !rest.empty();)
      phases.push_back(take_fused(rest, depth));
    return phases;
  }

  /// Takes from the front of `rest` as many phases as have one partition. The stride doubles while
  /// they do, so a long run needs few trials.
  Phase take_fused(llvm::ArrayRef<Phase>& rest, int depth) const {
    const auto is_parallel_here = [&](const Phase& phase) {
      return phase.kind == Phase::Kind::Parallel && phase.depth == depth;
    };
    Phase joined = rest.front();
    rest = rest.drop_front();
    std::size_t most = is_parallel_here(joined) ? rest.take_while(is_parallel_here).size() : 0;
    for (std::size_t stride = 1; most > 0; stride = std::min(stride, most)) {
      Group group = joined.statements;
      for (const Phase& next : rest.take_front(stride)) group = united(group, next.statements);
      if (const auto larger = partition_side_by_side(group, depth)) {
        joined = *larger;
        rest = rest.drop_front(stride);
        most -= stride;
        stride *= 2;
      } else {
        most = stride - 1;
        stride /= 2;
      }
    }
    return joined;
  }

  Phases cut_cycle(const Group& cycle, int depth) {
    if (cycle.size() == 1 && wants_rotation(cycle, depth)) try {
        return {rotate(*scop_, cycle.front(), edges(cycle, depth), depth, *preferences_.torus,
                       preferences_.reassociate)};
      } catch (const Refusal& refusal) {
        rotation_refusal_ = refusal;
      }
    if (const auto whole = partition(cycle, depth)) return {*whole};
    if (preferences_.pipelines)
      if (const auto band = pipeline(cycle, depth)) return {*band};

    Phases serial{Phase{Phase::Kind::Serial, cycle, depth}};
    if (common_depth(*scop_, cycle) <= depth) return serial;
    Phases inside = cut(cycle, depth + 1);
    const std::vector<int> heavy = heavy_statements(*scop_, cycle, depth);
    const bool leaves_work = std::ranges::any_of(inside, [&](const Phase& phase) {
      return phase.kind != Phase::Kind::Parallel && phase.kind != Phase::Kind::Modular &&
             std::ranges::any_of(
                 heavy, [&](int statement) { return contains(phase.statements, statement); });
    });
    if (leaves_work && !preferences_.pipelines)
      if (const auto band = pipeline(cycle, depth)) return {*band};
    return std::ranges::all_of(inside, is_serial) ? serial : inside;
  }

  /// The typical number of pieces into which `axis` cuts `statement`, at least.
  [[nodiscard]] double pieces(int statement, const isl::aff& axis, int depth) const {
    double most = 0;
    for (const int level : free_loops(*scop_, statement, depth))
      if (poly::depends_on(axis, level))
        most = std::max(most, scop_->statements[statement].typical_extents[level]);
    return most;
  }

  [[nodiscard]] std::optional<Phase> partition(const Group& group, int depth) const {
    const Coordinates all = find_partition(*scop_, group, edges(group, depth), depth);
    const std::vector<int> heavy = heavy_statements(*scop_, group, depth);
    Phase phase{Phase::Kind::Parallel, group, depth};
    // A third axis pays only by the smaller borders of a three-dimensional stencil.
    const int most_axes =
        std::ranges::all_of(
            heavy, [&](int statement) { return free_loops(*scop_, statement, depth).size() == 3; })
            ? 3
            : 2;
    const auto take_axes_with_more_than = [&](double too_few) {
      for (std::size_t axis = 0; axis < all.at(group.front()).size() && phase.axes() < most_axes;
           ++axis)
        if (std::ranges::all_of(heavy, [&](int statement) {
              return pieces(statement, all.at(statement)[axis], depth) > too_few;
            }))
          for (const int statement : group)
            phase.coordinates[statement].push_back(all.at(statement)[axis]);
    };
    take_axes_with_more_than(kFewIterations);
    phase.is_narrow = phase.axes() == 0;
    if (phase.is_narrow && !preferences_.wide) take_axes_with_more_than(0);
    if (phase.axes() == 0) return {};
    phase.folds = first_folds(phase.axes());
    phase.parallelism = partition_rank(*scop_, heavy.front(), all.at(heavy.front()), depth);
    return phase;
  }

  /// The points that the heaviest statement of `phase` has on its axes, at each time.
  [[nodiscard]] isl::set points_on_axes(const Phase& phase) const {
    const int lead = heavy_statements(*scop_, phase.statements, phase.depth).front();
    const Statement& own = scop_->statements[lead];
    const std::vector<isl::aff>& axes = phase.coordinates.at(lead);
    return poly::graph(own.domain.intersect(instances_at_time(own, phase.depth)),
                       {axes.begin(), axes.end()})
        .range();
  }

  /// The parts of `group` that no edge joins each have a partition of their own. Where these have
  /// the same points, one pass over memory serves all parts.
  [[nodiscard]] std::optional<Phase> partition_side_by_side(const Group& group, int depth) const {
    if (!preferences_.fuses) return partition(group, depth);
    const std::vector<Group> components = connected_components(group, edges(group, depth));
    if (components.size() == 1) return partition(group, depth);
    std::optional<Phase> all = partition(components.front(), depth);
    if (!all) return {};
    const isl::set points = points_on_axes(*all);
    for (const Group& component : llvm::drop_begin(components)) {
      std::optional<Phase> part = partition(component, depth);
      if (!part || part->axes() != all->axes() || !points_on_axes(*part).is_equal(points))
        return {};
      all->coordinates.merge(part->coordinates);
    }
    all->statements = group;
    return all;
  }

  [[nodiscard]] std::optional<Phase> pipeline(const Group& cycle, int depth) const {
    const int lead = heavy_statements(*scop_, cycle, depth).front();
    const std::vector<int> loops = free_loops(*scop_, lead, depth);
    if (loops.size() < 2) return {};
    Phase phase{Phase::Kind::Pipeline, cycle, depth,
                find_band(*scop_, cycle, edges(cycle, depth), depth, kMaxPipelineAxes)};
    if (phase.axes() < 2) return {};

    // Ranks own rows of the result, if an axis runs along them.
    const auto folded_axis = [&] {
      for (const isl::pw_aff& subscript : written_subscripts(scop_->statements[lead]))
        for (int axis = phase.axes() - 1; axis >= 0; --axis)
          if (poly::linear_part(subscript) && poly::depends_on(subscript, loops[axis])) return axis;
      return 1;
    }();
    phase.folds = {{folded_axis, 0}};
    phase.stepped = folded_axis == 0 ? 1 : 0;
    phase.parallelism = phase.axes() - 1;
    return phase;
  }

  Scop* scop_;
  const Dependences* dependences_;
  Preferences preferences_;
  std::optional<Refusal> rotation_refusal_;
};

}  // namespace

std::vector<Phase> find_phases(Scop& scop, const Dependences& dependences,
                               const Preferences& preferences) {
  Finder finder(scop, dependences, preferences);
  const auto may_rotate = [&](int statement) {
    return std::ranges::any_of(first_axes(scop.statements[statement].depth()), [&](int depth) {
      return finder.wants_rotation({statement}, depth);
    });
  };
  Phases phases;
  if (!preferences.torus || std::ranges::any_of(all_statements(scop), may_rotate))
    phases = finder.cut(all_statements(scop), 0);
  if (preferences.torus &&
      std::ranges::none_of(phases, [](const Phase& phase) { return phase.rotation.has_value(); }))
    throw finder.rotation_refusal().value_or(Refusal{
        scop.location, "the region has no product, or other nest whose loops reuse its operands",
        "choose another strategy"});
  return phases;
}

std::vector<Phase> find_phases_of(Scop& scop, const Dependences& dependences, const Group& group) {
  return Finder(scop, dependences, {}).cut(group, 0);
}

}  // namespace toroid
