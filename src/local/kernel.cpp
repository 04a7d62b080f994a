#include "local/kernel.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "analysis/graph.h"
#include "local/boxes.h"
#include "local/locality.h"
#include "local/recurrences.h"
#include "local/schedule_tree.h"
#include "local/strips.h"
#include "local/vector_form.h"
#include "mapping/partition.h"

namespace toroid {
namespace {

/// Statements in one loop, after unrolling.
constexpr int kMostUnrolled = 64;
/// Each contraction that is a box only in some blocks doubles the code around it.
constexpr std::size_t kMostRagged = 2;

Group statements_of(const Instances& instances) {
  Group group;
  for (const auto& [statement, points] : instances) group.push_back(statement);
  return group;
}

Instances subset(const Instances& instances, const std::function<bool(int)>& keeps,
                 const std::optional<isl::set>& blocks = {}) {
  Instances kept;
  for (const auto& [statement, points] : instances) {
    if (!keeps(statement)) continue;
    const isl::set left = blocks ? points.intersect_params(*blocks) : points;
    if (!left.is_empty()) kept.emplace(statement, left);
  }
  return kept;
}

/// The instances in which every subscript takes its most common form, such as the interior of a
/// periodic grid. On their own they vectorise.
isl::set regular_instances(const Scop& scop, const Statement& statement) {
  isl::set regular = isl::set::universe(statement.domain.space());
  for (const isl::pw_aff& function : statement.affine) {
    if (statement.depth() == 0 || isl_pw_aff_n_piece(function.get()) < 2 ||
        !poly::depends_on(function, statement.depth() - 1))
      continue;
    std::optional<isl::set> widest;
    double most = 0;
    isl::pw_multi_aff(function).foreach_piece(
        [&](const isl::set& where, const isl::multi_aff& /*value*/) {
          const double extent = typical_extents(scop, where.intersect(statement.domain)).back();
          if (extent > most) widest = where;
          most = std::max(most, extent);
        });
    if (widest) regular = regular.intersect(widest->gist(statement.domain));
  }
  return regular;
}

/// Whether some block's box has more than one row, column and term, so that packing can pay.
bool is_solid(const Boxed& boxed, const Contraction& contraction) {
  isl::set corners = boxed.task.instances;
  for (const int side : {contraction.rows, contraction.columns, contraction.summed.front()})
    corners =
        corners.intersect(boxed.task.box.at(side).first.lt_set(boxed.task.box.at(side).second));
  return !corners.is_empty();
}

/// Whether packing would take longer than the product, at any sizes.
bool is_tiny(const Statement& statement, const Contraction& contraction) {
  return contraction.summed.size() == 1 &&
         std::ranges::all_of(
             std::array{contraction.rows, contraction.columns, contraction.summed.front()},
             [&](int level) { return is_short_loop(statement.domain, level); });
}

class Scheduler {
 public:
  Scheduler(const Mapping& mapping, const Phase& phase)
      : scop_(&mapping.scop),
        phase_(&phase),
        reassociates_(mapping.reassociates),
        edges_(edges_within(mapping.dependences.edges, phase.statements, phase.depth)) {}

  Kernel run(bool tuned) {
    isl::set context = scop_->context;
    const isl::set point = poly::universe(context.ctx(), 0);
    for (int axis = 0; axis < phase_->axes(); ++axis)
      context = context.intersect(isl::pw_aff(poly::parameter(point, "lo" + std::to_string(axis)))
                                      .le_set(poly::parameter(point, "hi" + std::to_string(axis)))
                                      .params());
    Instances instances;
    for (const int statement : phase_->statements) {
      const Statement& own = scop_->statements[statement];
      instances.emplace(statement, own.domain.intersect(instances_at_time(own, phase_->depth))
                                       .intersect(instances_in_block(*scop_, *phase_, statement,
                                                                     first_axes(phase_->axes()))));
    }
    const Subtree tree = schedule(instances, phase_->depth, {tuned, {}});
    for (const auto& [variable, users] : users_by_variable(*scop_, phase_->statements))
      if (is_block_private(scop_->variables[variable], *phase_))
        size_scratch(variable, users, instances);
    return {with_full_waves_apart(tree.schedule), context, tasks_, scratch_, paces_, ragged_};
  }

 private:
  struct Mode {
    bool tuned;
    std::optional<Strip> strip;
    /// The contractions that are no box in these blocks.
    Group ragged;
    /// The loop within a strip stands outside, and the loops from here on are unrolled in it.
    bool unrolls = false;
  };

  /// Requires: `instances` is not empty, and its statements share `level` loops.
  Subtree schedule(const Instances& instances, int level, const Mode& mode) {
    std::vector<Subtree> parts;
    // Neighbours without loops of their own share one loop over the strip.
    Group run;
    const auto end_run = [&] {
      if (!run.empty()) parts.push_back(schedule_leaves(instances, std::exchange(run, {}), mode));
    };
    for (const Group& child : children_at(*scop_, statements_of(instances), level)) {
      if (scop_->statements[child.front()].depth() == level) {
        run.push_back(child.front());
        continue;
      }
      end_run();
      parts.push_back(schedule_loop(
          subset(instances, [&](int statement) { return contains(child, statement); }), level,
          mode));
    }
    end_run();
    return sequence(parts);
  }

  Subtree add_task(Task task) {
    const std::string name = "T" + std::to_string(tasks_.size());
    const isl::set instances = poly::named(task.instances, name);
    tasks_.emplace(name, std::move(task));
    return leaf(instances);
  }

  /// With `strip`, each instance gets the number of its strip as a last dimension.
  Subtree add_leaves(const Instances& instances, const Group& run, bool tuned,
                     const std::optional<Strip>& strip) {
    std::vector<Subtree> leaves;
    for (const int statement : run) {
      const Statement& own = scop_->statements[statement];
      paces_.try_emplace(statement, Pace::Scalar);
      const isl::set regular = tuned ? regular_instances(*scop_, own) : own.domain;
      for (isl::set part : {instances.at(statement).intersect(regular),
                            instances.at(statement).subtract(regular)}) {
        if (part.is_empty()) continue;
        if (strip) {
          part = poly::named(poly::add_dimensions(part, 1), own.name);
          part = part.intersect(poly::variable(part, strip->level)
                                    .scale_down(strip->width)
                                    .floor()
                                    .eq_set(poly::variable(part, own.depth())));
        }
        leaves.push_back(add_task({statement, part.coalesce(), strip}));
      }
    }
    return sequence(leaves);
  }

  Subtree schedule_leaves(const Instances& instances, const Group& run, const Mode& mode) {
    Subtree leaves = add_leaves(instances, run, mode.tuned, mode.strip);
    if (!mode.strip) return leaves;
    speed_up(run, Pace::Vector);
    if (mode.unrolls) return leaves;
    const Strip& strip = *mode.strip;
    return loop_over(
        leaves, strip.level, false,
        gains_from_vectors(*scop_, run, strip) ? LoopKind::Independent : LoopKind::Innermost,
        gains_from_fixed_width(*scop_, run, strip) ? strip.width : 0);
  }

  void speed_up(const Group& group, Pace pace) {
    for (const int statement : group) paces_[statement] = std::max(paces_[statement], pace);
  }

  Subtree schedule_loop(const Instances& instances, int level, const Mode& mode) {
    const Group group = statements_of(instances);
    const std::vector<Edge> edges = edges_within(edges_, group, level);
    const bool is_innermost = !mode.strip && std::ranges::all_of(group, [&](int statement) {
      return scop_->statements[statement].depth() == level + 1;
    });
    const bool is_independent =
        is_innermost && is_parallel(edges, level) && !reuses_private_array(group, level);
    if (mode.tuned && !mode.strip && !is_independent)
      if (const auto tree = is_innermost ? free_innermost(instances, edges, level)
                                         : reorder_nest(instances, edges, level, mode))
        return *tree;

    const Subtree body = schedule(instances, level + 1, mode);
    const bool counts_down = scop_->statements[group.front()].loops[level].counts_down;
    if (mode.unrolls) return loop_over(body, level, counts_down, LoopKind::Unrolled);
    for (const int statement : group)
      if (const Statement& own = scop_->statements[statement];
          is_independent && (mode.tuned || own.domain.is_subset(regular_instances(*scop_, own))))
        speed_up({statement}, Pace::Vector);
    const LoopKind innermost_kind = is_independent ? LoopKind::Independent : LoopKind::Innermost;
    return loop_over(body, level, counts_down, is_innermost ? innermost_kind : LoopKind::Outer);
  }

  /// For a loop with others inside it; nothing if it is best left where it is.
  std::optional<Subtree> reorder_nest(const Instances& instances, const std::vector<Edge>& edges,
                                      int level, const Mode& mode) {
    const Group group = statements_of(instances);
    if (const auto [statement, contraction] = best_contraction(group, level, mode.ragged);
        contraction)
      return std::ranges::count(contraction->batch, level) > 0
                 ? std::nullopt
                 : schedule_contraction(instances, edges, statement, *contraction, level, mode);
    if (const auto strip = choose_strip(*scop_, group, edges, level, reassociates_)) {
      if (strip->width == kContiguousStrip && can_unroll_inside(instances, level))
        return loop_over(loop_over(schedule(instances, level + 1, {true, strip, {}, true}), level,
                                   false, LoopKind::Independent),
                         -1, false, LoopKind::Outer);
      for (const auto& [variable, users] : users_by_variable(*scop_, group))
        if (scop_->variables[variable].private_depth > level)
          scratch_[variable].lanes = strip->width;
      return loop_over(schedule(instances, level + 1, {true, strip}), -1, false, LoopKind::Outer);
    }
    if (mode.ragged.empty())
      if (const auto tree = hold_sums(instances, edges, level)) return tree;
    const std::optional<int> slope =
        phase_->kind == Phase::Kind::Parallel || is_parallel(edges, level)
            ? std::nullopt
            : wavefront_slope(*scop_, group, edges, level);
    // Rows that a split frees of dependences fill whole vectors, which waves do not.
    if (!slope ||
        split_at_pivot(*scop_, instances, edges_within(edges, group, level + 1), level + 1))
      return {};
    const Subtree rows = add_leaves(instances, group, false, Strip{level, kWavefrontRows});
    return loop_over(loop_over_waves(rows, level, *slope), -1, false, LoopKind::Outer);
  }

  /// For a sum around an independent loop, as in a batch of small factorisations.
  std::optional<Subtree> hold_sums(const Instances& instances, const std::vector<Edge>& edges,
                                   int level) {
    const int statement = instances.begin()->first;
    const Statement& own = scop_->statements[statement];
    if (phase_->kind != Phase::Kind::Parallel || instances.size() > 1 || own.depth() != level + 2 ||
        free_loops(*scop_, statement, level).size() != 2 || !can_hold_sums(*scop_, own, level))
      return {};
    std::optional<Boxed> boxed =
        box_statement(instances, edges, statement, {level, level + 1}, {level + 1});
    if (!boxed || boxed->blocks) return {};
    boxed->task.holds_sums = true;
    speed_up({statement}, Pace::Vector);
    return add_task(boxed->task);
  }

  /// Whether loop `level` would be an innermost one after unrolling a few short loops.
  [[nodiscard]] bool can_unroll_inside(const Instances& instances, int level) const {
    double copies = 0;
    for (const auto& [statement, points] : instances) {
      const Statement& own = scop_->statements[statement];
      double repeats = 1;
      for (int inner = level + 1; inner < own.depth(); ++inner) {
        if (!is_short_loop(points, inner)) return false;
        repeats *= own.typical_extents[inner];
      }
      if (!own.domain.is_subset(regular_instances(*scop_, own))) return false;
      copies += repeats;
    }
    return copies <= kMostUnrolled && !reuses_private_array(statements_of(instances), level);
  }

  /// For an innermost loop that carries a dependence; nothing if there is no way round that.
  std::optional<Subtree> free_innermost(const Instances& instances, const std::vector<Edge>& edges,
                                        int level) {
    const Group group = statements_of(instances);
    if (std::ranges::any_of(users_by_variable(*scop_, group), [&](const auto& entry) {
          return scop_->variables[entry.first].private_depth > level;
        }))
      return {};
    if (const auto parts = split_at_pivot(*scop_, instances, edges, level)) {
      std::vector<Subtree> loops;
      for (const Instances& part : *parts)
        loops.push_back(
            loop_over(add_leaves(part, group, true, {}), level, false, LoopKind::Independent));
      speed_up(group, Pace::Vector);
      return sequence(loops);
    }
    if (const auto tree = split_off_lanes(instances, edges, level)) return tree;
    if (const auto loops = split_off_recurrences(*scop_, group, edges, level)) {
      std::vector<Subtree> parts;
      for (const Group& part : *loops)
        parts.push_back(schedule_loop(
            subset(instances, [&](int statement) { return contains(part, statement); }), level,
            {true, {}}));
      return sequence(parts);
    }
    return {};
  }

  /// Takes a reduction out of the loop, to run it in vector lanes.
  std::optional<Subtree> split_off_lanes(const Instances& instances, const std::vector<Edge>& edges,
                                         int level) {
    for (const int statement : statements_of(instances)) {
      const std::optional<Reduction> reduction =
          lane_reduction(*scop_, scop_->statements[statement], level, reassociates_);
      std::optional<Boxed> boxed =
          reduction ? box_statement(instances, edges, statement, {level}, {}) : std::nullopt;
      // Compilers put integers in lanes by themselves.
      if (!boxed || boxed->blocks || is_integer(reduction->term->type)) continue;
      boxed->task.reduction = reduction;
      speed_up({statement}, Pace::Vector);
      return around(add_task(boxed->task), statement, instances, level, {}, {true, {}});
    }
    return {};
  }

  /// Puts `box`, which runs `statement`, between the statements that come before and after it.
  Subtree around(const Subtree& box, int statement, const Instances& instances, int level,
                 const std::optional<isl::set>& blocks, const Mode& mode) {
    const Instances before =
        subset(instances, [&](int other) { return other < statement; }, blocks);
    const Instances after = subset(instances, [&](int other) { return other > statement; }, blocks);
    std::vector<Subtree> parts{box};
    if (!before.empty()) parts.insert(parts.begin(), schedule(before, level, mode));
    if (!after.empty()) parts.push_back(schedule(after, level, mode));
    return sequence(parts);
  }

  [[nodiscard]] bool reuses_private_array(const Group& group, int level) const {
    return std::ranges::any_of(users_by_variable(*scop_, group), [&](const auto& entry) {
      const Variable& variable = scop_->variables[entry.first];
      const auto scratch = scratch_.find(entry.first);
      if (scratch != scratch_.end() && scratch->second.levels.contains(level)) return false;
      return variable.private_depth > level && (variable.rank() > 0 || scratch != scratch_.end());
    });
  }

  [[nodiscard]] std::pair<int, std::optional<Contraction>> best_contraction(
      const Group& group, int level, const Group& passed_over) const {
    if (passed_over.size() >= kMostRagged) return {};
    for (const int statement : heavy_statements(*scop_, group, level)) {
      if (contains(passed_over, statement)) continue;
      const Statement& own = scop_->statements[statement];
      const std::optional<Contraction> contraction = find_contraction(*scop_, own, level);
      // A sum whose counter the other loops determine has one term at a time.
      if (contraction && !is_tiny(own, *contraction) &&
          own.typical_extents[contraction->columns] > kFewIterations &&
          std::ssize(free_loops(*scop_, statement, level)) > 2 &&
          find_vector_form(*scop_, own, *contraction))
        return {statement, contraction};
    }
    return {};
  }

  std::optional<Subtree> schedule_contraction(const Instances& instances,
                                              const std::vector<Edge>& edges, int statement,
                                              const Contraction& contraction, int level,
                                              const Mode& mode) {
    std::vector<int> sides{contraction.rows, contraction.columns};
    std::vector<int> independent = sides;
    sides.insert(sides.end(), contraction.summed.begin(), contraction.summed.end());
    independent.insert(independent.end(), contraction.batch.begin(), contraction.batch.end());
    std::optional<Boxed> boxed = box_statement(instances, edges, statement, sides, independent);
    if (!boxed || !is_solid(*boxed, contraction)) return {};
    boxed->task.contraction = contraction;

    for (const auto& [variable, users] : users_by_variable(*scop_, statements_of(instances)))
      if (users.front() <= statement && statement <= users.back())
        for (int inner = level; inner < scop_->variables[variable].private_depth; ++inner)
          scratch_[variable].levels.insert(inner);

    speed_up({statement}, Pace::RegisterTile);
    Subtree box = add_task(boxed->task);
    for (const int loop : llvm::reverse(contraction.batch))
      box = loop_over(box, loop, false, LoopKind::Outer);
    const std::optional<isl::set>& blocks = boxed->blocks;
    Subtree tiled = around(box, statement, instances, level, blocks, mode);
    if (!blocks) return tiled;
    ragged_.push_back({instances.at(statement).params().coalesce(), *blocks});
    return sequence(
        {tiled, unless(*blocks,
                       schedule(instances, level, {true, {}, united(mode.ragged, {statement})}))});
  }

  void size_scratch(int variable, const Group& users, const Instances& instances) {
    Scratch& scratch = scratch_[variable];
    const Variable& own = scop_->variables[variable];
    // The copies of a loop for different blocks may have different strips.
    if (scratch.lanes > 0) {
      scratch.lanes = 0;
      for (const Task& task : llvm::make_second_range(tasks_))
        if (const std::optional<Strip> strip = strip_across(own, scratch, task);
            strip && contains(users, task.statement))
          scratch.lanes = std::max(scratch.lanes, strip->width);
    }
    std::vector<int> positions(scratch.levels.begin(), scratch.levels.end());
    for (int subscript = 0; subscript < own.rank(); ++subscript)
      positions.push_back(own.private_depth + subscript);

    std::optional<isl::set> elements;
    for (const int statement : users)
      for (const Access& access : scop_->statements[statement].accesses)
        if (access.variable == variable && !positions.empty()) {
          const isl::set touched = instances.at(statement).apply(access.relation);
          elements = elements ? elements->unite(touched).coalesce() : touched;
        }
    if (!elements) return;
    for (const int position : positions)
      scratch.bounds.emplace_back(poly::lowest(*elements, position),
                                  poly::highest(*elements, position));
  }

  const Scop* scop_;
  const Phase* phase_;
  bool reassociates_;
  std::vector<Edge> edges_;
  std::map<std::string, Task> tasks_;
  std::map<int, Scratch> scratch_;
  std::map<int, Pace> paces_;
  std::vector<Ragged> ragged_;
};

}  // namespace

std::optional<Strip> strip_across(const Variable& variable, const Scratch& scratch,
                                  const Task& task) {
  const bool differs = task.strip && variable.private_depth > task.strip->level &&
                       !scratch.levels.contains(task.strip->level);
  return differs ? task.strip : std::nullopt;
}

Kernel schedule_kernel(const Mapping& mapping, const Phase& phase, bool tuned) {
  return Scheduler(mapping, phase).run(tuned);
}

}  // namespace toroid
