#include "local/strips.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

#include "analysis/graph.h"
#include "local/locality.h"
#include "local/recurrences.h"
#include "mapping/partition.h"

namespace toroid {
namespace {

/// Statements with more accesses have no registers to spare for a long strip.
constexpr int kFewAccesses = 6;

bool reduces_in_lanes(const Scop& scop, const Statement& statement, int level, bool reassociates) {
  return statement.depth() == level + 1 && lane_reduction(scop, statement, level, reassociates);
}

/// What an iteration costs if loop `level` is innermost: scattered accesses, a recurrence or a
/// handful of iterations all keep it from vectorising.
int innermost_cost(const Scop& scop, const Group& group, const std::vector<Edge>& all_edges,
                   int statement, int level, bool reassociates) {
  const Statement& own = scop.statements[statement];
  const Group loop = in_same_loop(scop, group, statement, level);
  const Strides strides = strides_along(scop, own, level);
  std::vector<Edge> edges = edges_within(all_edges, loop, level);
  std::erase_if(edges, [&](const Edge& edge) {
    return edge.from == edge.to &&
           reduces_in_lanes(scop, scop.statements[edge.from], level, reassociates);
  });
  const bool is_alone = loop.size() == 1 && own.depth() == level + 1;
  const bool vectorises =
      own.typical_extents[level] > kFewIterations &&
      (is_parallel(edges, level) ||
       (is_alone && split_at_pivot(scop, {{statement, own.domain}}, edges, level)));
  return strides.scattered + (vectorises ? 0 : strides.contiguous + strides.scattered + 1);
}

}  // namespace

std::optional<Strip> choose_strip(const Scop& scop, const Group& group,
                                  const std::vector<Edge>& edges, int level, bool reassociates) {
  const int lead = heavy_statements(scop, group, level).front();
  const Statement& own = scop.statements[lead];
  if (own.depth() == level + 1 || own.typical_extents[level] <= kFewIterations ||
      !is_parallel(edges, level))
    return {};
  const int cost = innermost_cost(scop, group, edges, lead, level, reassociates);
  for (int inner = level + 1; inner < own.depth(); ++inner)
    if (innermost_cost(scop, group, edges, lead, inner, reassociates) <= cost) return {};
  return Strip{level, streams_across_rows(scop, own, level) ? kScatteredStrip : kContiguousStrip};
}

bool can_hold_sums(const Scop& scop, const Statement& statement, int level) {
  const Node& update = statement.body.front();
  if (statement.body.size() != 1 || update.kind != Node::Kind::Assign ||
      update.target->op != Op::Load || statement.loops[level].counts_down ||
      is_short_loop(statement.domain, level) || is_short_loop(statement.domain, level + 1) ||
      varies_with(scop, statement, update.target, level) ||
      stride_of(scop, statement, *update.target, level + 1) != Stride::Contiguous)
    return false;
  const Access& write = statement.accesses[update.target->id];
  const std::function<bool(const ExprPtr&)> suits = [&](const ExprPtr& expr) {
    if (same_value(statement, expr, update.target)) return true;
    if (expr->op != Op::Load) return std::ranges::all_of(expr->operands, suits);
    const Access& read = statement.accesses[expr->id];
    const auto is_reused_along = [&](int loop) {
      return !varies_with(scop, statement, expr, loop);
    };
    return scop.variables[read.variable].private_depth <= level &&
           stride_of(scop, statement, *expr, level + 1) != Stride::Scattered &&
           affine_subscripts(statement, *expr) &&
           llvm::any_of(llvm::seq(statement.depth()), is_reused_along) &&
           (read.variable != write.variable ||
            poly::equate_prefix(write.relation.apply_range(read.relation.reverse()), level)
                .is_empty());
  };
  return suits(update.value);
}

bool gains_from_fixed_width(const Scop& scop, const Group& run, const Strip& strip) {
  int accesses = 0;
  for (const int statement : run)
    for_each_load(scop.statements[statement], [&](const Expr& /*load*/) { ++accesses; });
  return scop.statements[run.front()].depth() > strip.level + 1 &&
         (strip.width == kScatteredStrip || accesses <= kFewAccesses);
}

bool gains_from_vectors(const Scop& scop, const Group& run, const Strip& strip) {
  bool scatters = false;
  bool divides = false;
  for (const int statement : run) {
    const Statement& own = scop.statements[statement];
    for_each_statement(own.body, [&](const Node& node) {
      if (node.kind != Node::Kind::Assign) return;
      scatters |= node.target->op == Op::Load &&
                  stride_of(scop, own, *node.target, strip.level) == Stride::Scattered;
      divides |= any_node(node.value, [](const Expr& part) {
        return part.op == Op::Divide || part.op == Op::Call;
      });
    });
  }
  return strip.width != kScatteredStrip || !scatters || divides;
}

}  // namespace toroid
