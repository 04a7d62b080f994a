#include "mapping/symmetries.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/STLExtras.h>

#include "analysis/graph.h"

namespace toroid {
namespace {

/// A loop, by a statement in it and its level, or a subscript, by its variable and position.
using Index = std::tuple<bool, int, int>;

Index loop_index(int statement, int level) { return {true, statement, level}; }
Index subscript_index(int variable, std::size_t at) {
  return {false, variable, static_cast<int>(at)};
}

/// Whatever is joined to this must keep its order.
const Index kFixed = subscript_index(-1, 0);

using Classes = llvm::EquivalenceClasses<Index>;

/// The values of one counter, if they are an interval that is the same for all values of the
/// others.
std::optional<isl::set> own_range(const isl::set& domain, int level) {
  const isl::map counter = poly::variable(domain, level).as_map();
  isl::set range = domain.apply(counter).coalesce();
  const isl::set others = isl::manage(isl_set_eliminate(domain.copy(), isl_dim_set, level, 1));
  if (isl_set_n_basic_set(range.get()) != 1 || range.involves_locals() ||
      !others.intersect(range.apply(counter.reverse())).is_equal(domain))
    return {};
  return range;
}

void fix_counters_in(Classes& classes, const Scop& scop, int statement, const ExprPtr& expr) {
  const Statement& own = scop.statements[statement];
  if (expr->op == Op::Affine) {
    for (int level = 0; level < own.depth(); ++level)
      if (poly::depends_on(own.affine[expr->id], level))
        classes.unionSets(kFixed, loop_index(statement, level));
    return;
  }
  for (std::size_t at = 0; at < expr->operands.size(); ++at) {
    const ExprPtr& operand = expr->operands[at];
    int level = expr->op == Op::Load && operand->op == Op::Affine ? 0 : own.depth();
    while (level < own.depth() &&
           !own.domain.is_subset(own.affine[operand->id].eq_set(poly::variable(own.domain, level))))
      ++level;
    if (expr->op == Op::Load)
      classes.unionSets(subscript_index(own.accesses[expr->id].variable, at),
                        level < own.depth() ? loop_index(statement, level) : kFixed);
    if (level == own.depth()) fix_counters_in(classes, scop, statement, operand);
  }
}

void join_loops(Classes& classes, const Scop& scop, const Dependences& dependences,
                const Group& group, int level) {
  for (const Group& loop : children_at(scop, group, level)) {
    if (scop.statements[loop.front()].depth() == level) continue;
    const bool is_free = is_parallel(edges_within(dependences.edges, loop, level), level);
    for (const int statement : loop) {
      classes.unionSets(loop_index(loop.front(), level), loop_index(statement, level));
      if (!is_free || !own_range(scop.statements[statement].domain, level))
        classes.unionSets(kFixed, loop_index(statement, level));
    }
    join_loops(classes, scop, dependences, loop, level + 1);
  }
}

}  // namespace

std::vector<Symmetry> find_symmetries(const Scop& scop, const Dependences& dependences) {
  Classes classes;
  classes.insert(kFixed);
  join_loops(classes, scop, dependences, all_statements(scop), 0);
  for (const int statement : all_statements(scop))
    for_each_statement(scop.statements[statement].body, [&](const Node& node) {
      for (const ExprPtr& part : {node.target, node.value, node.condition})
        if (part) fix_counters_in(classes, scop, statement, part);
    });

  std::map<Index, Symmetry> symmetries;
  for (const auto& member : classes) {
    const auto [is_loop, owner, position] = member.getData();
    if (classes.isEquivalent(member.getData(), kFixed)) continue;
    Symmetry& symmetry = symmetries[classes.getLeaderValue(member.getData())];
    if (is_loop)
      symmetry.loops.push_back(
          own_range(scop.statements[owner].domain, position).value_or(isl::set()));
    else if (!scop.variables[owner].is_temporary())
      symmetry.subscripts.emplace_back(owner, position);
  }
  std::vector<Symmetry> found;
  for (const auto& [leader, symmetry] : symmetries)
    if (!symmetry.subscripts.empty()) found.push_back(symmetry);
  return found;
}

}  // namespace toroid
