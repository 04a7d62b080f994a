#include "mapping/rotation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

#include "analysis/contraction.h"
#include "analysis/graph.h"
#include "analysis/reductions.h"
#include "mapping/turns.h"

namespace toroid {
namespace {

/// The one of `loops` along which `load` stays the same, if each other loop has a subscript of its
/// own.
std::optional<int> reused_axis(const Statement& statement, const Expr& load,
                               const std::vector<int>& loops) {
  const auto subscripts = affine_subscripts(statement, load);
  if (!subscripts) return {};
  std::vector<int> unused = first_axes(static_cast<int>(loops.size()));
  for (const isl::pw_aff& subscript : *subscripts) {
    const std::optional<poly::Row> row = poly::linear_part(subscript);
    if (!row) return {};
    poly::Row own;
    for (const int loop : loops) own.push_back((*row)[loop]);
    if (poly::is_zero(own)) continue;
    if (std::ranges::count(own, 0) + 1 != std::ssize(own) ||
        std::erase(unused, poly::pivot_of(own)) == 0)
      return {};
  }
  return unused.size() == 1 ? std::optional(unused.front()) : std::nullopt;
}

/// The accesses of one array that the same axis reuses, which could travel together.
struct Traveller {
  std::vector<int> accesses;
  Reuse reuse;
};

/// An array that is written travels with all its accesses, or not at all.
std::vector<Traveller> find_travellers(const Statement& statement, const std::vector<int>& loops) {
  std::map<int, std::map<std::optional<int>, std::set<int>>> accesses;
  for_each_load(statement, [&](const Expr& load) {
    accesses[statement.accesses[load.id].variable][reused_axis(statement, load, loops)].insert(
        static_cast<int>(load.id));
  });
  std::vector<Traveller> travellers;
  for (const auto& [variable, by_axis] : accesses) {
    Traveller result{{}, {by_axis.begin()->first.value_or(0)}};
    for (const auto& [at, access] : llvm::enumerate(statement.accesses)) {
      if (access.variable != variable) continue;
      result.accesses.push_back(static_cast<int>(at));
      result.reuse.is_result |= access.is_write;
    }
    if (by_axis.size() == 1 && by_axis.begin()->first)
      travellers.push_back(result);
    else if (!result.reuse.is_result)
      for (const auto& [axis, some] : by_axis)
        if (axis) travellers.push_back({{some.begin(), some.end()}, {*axis}});
  }
  return travellers;
}

/// Whether the statement reads one array by each of two loops alone.
bool is_all_pairs(const Statement& statement, const std::vector<int>& loops) {
  std::map<int, std::set<int>> axes;
  for (const Traveller& traveller : find_travellers(statement, loops))
    axes[statement.accesses[traveller.accesses.front()].variable].insert(traveller.reuse.axis);
  return std::ranges::any_of(axes, [](const auto& entry) { return entry.second.size() == 2; });
}

void for_each_update(Block& block, const std::function<void(Node&)>& visit) {
  for (Node& node : block) {
    if (node.kind == Node::Kind::Assign && node.target->op == Op::Load) visit(node);
    for_each_update(node.body, visit);
    for_each_update(node.otherwise, visit);
  }
}

/// Makes signed sums and products wrap, so that no order of their terms overflows. Requires that
/// they may be reordered.
void allow_any_order(Statement& statement, Rotation& rotation) {
  for_each_update(statement.body, [&](Node& update) {
    const Reduction reduction = find_reduction(statement, update, true).value_or(Reduction{});
    const Type type = update.target->type;
    rotation.identity = identity_of(reduction, type);
    rotation.total = reduce_with(statement, update, reduction, make(Op::Local, type, {}, 0),
                                 make(Op::Local, type, {}, 1));
    if (!is_integer(type) || is_unsigned(type) || reduction.kind >= Reduction::Kind::Minimum)
      return;
    ExprPtr old;
    rewrite(update.value, [&](const ExprPtr& node) {
      return same_value(statement, node, update.target) ? old = node : node;
    });
    update.value = reduce_with(statement, update, reduction, old, reduction.term);
  });
}

/// "iteration (0, 0, 1) depends on (0, 0, 0)", for two that differ in loop `level`.
std::string example_dependence(const std::vector<Edge>& edges, int level) {
  for (const Edge& edge : edges) {
    const isl::set pairs = poly::differing_at(edge.pairs, level).wrap().project_out_all_params();
    if (pairs.is_empty()) continue;
    const isl::multi_val point = pairs.sample_point().multi_val();
    std::array<poly::Row, 2> ends;
    for (unsigned at = 0; at < point.size(); ++at)
      ends.at(2 * at / point.size()).push_back(poly::to_integer(point.at(static_cast<int>(at))));
    return "iteration " + poly::to_string(ends[1]) + " depends on " + poly::to_string(ends[0]);
  }
  return "";
}

/// The axis along which instances depend on each other, if any. Throws Refusal unless they are just
/// the updates of one element of a result.
std::optional<int> summed_axis(const Statement& statement, const std::vector<Edge>& edges,
                               const std::vector<int>& loops,
                               const std::vector<Traveller>& travellers) {
  std::optional<int> summed;
  for (int axis = 0; axis < std::ssize(loops); ++axis) {
    if (is_parallel(edges, loops[axis])) continue;
    for (int access = 0; access < std::ssize(statement.accesses); ++access)
      if (statement.accesses[access].is_write &&
          llvm::none_of(travellers, [&](const Traveller& result) {
            return result.reuse.axis == axis && llvm::is_contained(result.accesses, access);
          }))
        throw Refusal{statement.location,
                      "it would break a dependence: " + example_dependence(edges, loops[axis]),
                      "choose another strategy"};
    summed = axis;
  }
  return summed;
}

/// The steps must go through the summed axis in order, and no loop around it may update the same
/// elements.
bool keeps_order(const plan::Turn& turn, const std::vector<Edge>& edges,
                 const std::vector<int>& loops, int summed, int depth) {
  poly::Row in_order(loops.size());
  in_order.front() = 1;
  return turn.inverse[summed] == in_order &&
         llvm::all_of(llvm::seq(depth, loops[summed]),
                      [&](int level) { return is_parallel(edges, level); });
}

/// T must be injective on a torus of any side.
poly::Matrix checked_inverse(const Statement& statement, const poly::Matrix& transform) {
  if (const std::optional<poly::Matrix> inverse = poly::inverse(transform)) return *inverse;
  const std::int64_t determinant = poly::determinant(transform);
  std::int64_t side = 2;
  while (determinant % side != 0)
    side = side * side > std::abs(determinant) ? std::abs(determinant) : side + 1;
  const poly::Row cube(transform.size(), side);
  const auto [first, second] = find_collision(statement.domain.ctx(), transform, cube, cube)
                                   .value_or(std::pair<poly::Row, poly::Row>{});
  throw Refusal{statement.location,
                llvm::formatv("on a torus of side {0}, iterations {1} and {2} collide: they get "
                              "the same time and processor",
                              side, poly::to_string(first), poly::to_string(second)),
                "give a matrix whose determinant is 1 or -1"};
}

/// The axes that follow one dimension of the grid, at all times.
std::vector<Fold> resting_axes(const poly::Matrix& inverse) {
  std::vector<Fold> folds;
  for (const auto& [axis, row] : llvm::enumerate(inverse))
    if (row.front() == 0 && std::ranges::count(row, 0) + 1 == std::ssize(row))
      folds.push_back({static_cast<int>(axis), static_cast<int>(poly::pivot_of(row)) - 1});
  return folds;
}

std::map<std::string, std::vector<plan::Turn>> find_turns(const Statement& statement,
                                                          const std::vector<Reuse>& arrays,
                                                          const Torus& torus, bool may_reorder) {
  if (torus.kind == Torus::Kind::Ring) return {{"ring", {skewed_turn(2, arrays)}}};
  if (torus.kind == Torus::Kind::Grid)
    return product_turns(arrays, may_reorder, torus.takes_any_layout);
  std::optional<plan::Turn> turn = derive_turn(checked_inverse(statement, torus.transform), arrays);
  if (!turn)
    throw Refusal{statement.location,
                  "ranks that are not in one row or column would need the same element at once, or "
                  "several would update it",
                  "give another matrix"};
  turn->needs_square = true;
  return {{"modular", {*turn}}};
}

/// Drops the travellers that rest under all turns, and gives the others variables of their own.
void carry(Scop& scop, int statement, const std::vector<Traveller>& travellers, Phase& phase,
           Rotation& rotation) {
  for (std::size_t at = travellers.size(); at-- > 0;) {
    bool travels = phase.axes() != std::ssize(phase.folds) + 1;
    for (const auto& [strategy, turns] : rotation.turns)
      for (const plan::Turn& turn : turns)
        travels = travels || !poly::is_zero(turn.routes[at].move) ||
                  turn.routes[at].kind == plan::Route::Kind::Reduce;
    if (!travels) {
      for (auto& [strategy, turns] : rotation.turns)
        for (plan::Turn& turn : turns)
          turn.routes.erase(turn.routes.begin() + static_cast<std::ptrdiff_t>(at));
      continue;
    }
    std::vector<Access>& accesses = scop.statements[statement].accesses;
    const int whole = accesses[travellers[at].accesses.front()].variable;
    Variable view = scop.variables[whole];
    view.name += "_piece";
    view.view_of = whole;
    Carried carried{add_variable(scop, view), first_axes(phase.axes()),
                    travellers[at].reuse.is_result};
    std::erase(carried.axes, travellers[at].reuse.axis);
    for (const int access : travellers[at].accesses) accesses[access].variable = carried.view;
    rotation.carried.insert(rotation.carried.begin(), carried);
  }
}

}  // namespace

std::optional<Refusal> why_ordered(const Statement& statement, bool reassociate) {
  std::optional<Refusal> refusal;
  const auto refuse = [&](const std::string& what, const std::string& remedy) {
    refusal = Refusal{statement.location, "it would reorder " + what,
                      remedy + "use --strategy=summa or ring, which keep the order"};
  };
  // Each update loads its target twice. Any other load would see a partial result.
  std::map<int, int> other_loads;
  std::map<int, Reduction::Kind> kinds;
  for_each_load(statement,
                [&](const Expr& load) { ++other_loads[statement.accesses[load.id].variable]; });
  bool reduces = true;
  for_each_statement(statement.body, [&](const Node& update) {
    if (update.kind != Node::Kind::Assign || update.target->op != Op::Load) return;
    const int variable = statement.accesses[update.target->id].variable;
    const std::optional<Reduction> reduction = find_reduction(statement, update, reassociate);
    reduces = reduces && reduction &&
              kinds.try_emplace(variable, reduction->kind).first->second == reduction->kind;
    for (const ExprPtr& part : {update.target, update.value})
      for_each_node(part, [&](const Expr& node) {
        if (node.op == Op::Load && statement.accesses[node.id].variable == variable)
          --other_loads[variable];
      });
    if (reduction && !reduction->can_reorder)
      refuse("a floating-point reduction, which changes the result",
             "allow that with --reassociate, or ");
  });
  if (!reduces ||
      llvm::any_of(kinds, [&](const auto& kind) { return other_loads[kind.first] > 0; }))
    refuse("updates that are not a sum, a product, a minimum or a maximum", "");
  return refusal;
}

std::vector<int> rotating_loops(const Scop& scop, int statement, int depth, const Torus& torus) {
  const Statement& own = scop.statements[statement];
  if (torus.kind != Torus::Kind::Given)
    if (const std::optional<Contraction> product = find_contraction(scop, own, depth))
      return torus.kind == Torus::Kind::Ring
                 ? std::vector{product->rows, product->columns}
                 : std::vector{product->rows, product->columns, product->summed.front()};
  const std::size_t count = torus.kind == Torus::Kind::Given ? torus.transform.size() : 2;
  if (torus.kind == Torus::Kind::Grid || own.depth() < depth + static_cast<int>(count)) return {};
  std::vector<int> loops = free_loops(scop, statement, depth);
  if (loops.size() < count) return {};
  loops.resize(count);
  return (torus.kind == Torus::Kind::Ring
              ? is_all_pairs(own, loops)
              : llvm::is_contained(heavy_statements(scop, all_statements(scop), 0), statement))
             ? loops
             : std::vector<int>{};
}

Phase rotate(Scop& scop, int statement, const std::vector<Edge>& edges, int depth,
             const Torus& torus, bool reassociate) {
  Statement& own = scop.statements[statement];
  const std::vector<int> loops = rotating_loops(scop, statement, depth, torus);
  const std::vector<Traveller> travellers = find_travellers(own, loops);
  std::vector<Reuse> arrays;
  arrays.reserve(travellers.size());
  for (const Traveller& traveller : travellers) arrays.push_back(traveller.reuse);

  const std::optional<int> summed = summed_axis(own, edges, loops, travellers);
  std::optional<Refusal> ordered = why_ordered(own, reassociate);
  Rotation rotation{.turns = find_turns(own, arrays, torus, !ordered), .summed = summed};
  rotation.is_open = rotation.turns.contains("cannon") && rotation.turns.at("cannon").size() > 1;
  if (ordered && summed &&
      !keeps_order(rotation.turns.begin()->second.front(), edges, loops, *summed, depth)) {
    ordered->reason += ": " + example_dependence(edges, loops[*summed]);
    throw Refusal(*ordered);
  }
  if (!ordered && (summed || torus.kind == Torus::Kind::Grid)) allow_any_order(own, rotation);

  Phase phase{Phase::Kind::Modular,
              {statement},
              depth,
              {},
              resting_axes(rotation.turns.begin()->second.front().inverse)};
  phase.parallelism = static_cast<int>(loops.size()) - 1;
  for (const int loop : loops)
    phase.coordinates[statement].push_back(
        poly::variable(own.domain, loop)
            .scale(own.loops[loop].counts_down && summed && loop == loops[*summed] ? -1 : 1));
  carry(scop, statement, travellers, phase, rotation);
  const bool writes_in_place = llvm::any_of(own.accesses, [&](const Access& access) {
    return access.is_write && !scop.variables[access.variable].view_of;
  });
  if (rotation.carried.empty() ||
      (writes_in_place && (rotation.is_open || rotation.turns.contains("dns") ||
                           std::ssize(phase.folds) != phase.parallelism)))
    throw Refusal{own.location, "the statement's arrays cannot travel round the grid",
                  "choose another strategy"};
  phase.rotation = std::move(rotation);
  return phase;
}

}  // namespace toroid
