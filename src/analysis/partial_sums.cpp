#include "analysis/partial_sums.h"

#include <algorithm>

#include "analysis/reductions.h"

namespace toroid {
namespace {

/// Drops the accesses that no Load of `statement` stands for any more, of `variable` only.
void drop_accesses(Statement& statement, int variable) {
  std::vector<Access> kept;
  std::vector<std::int64_t> moved_to;
  for (const Access& access : statement.accesses) {
    moved_to.push_back(std::ssize(kept));
    if (access.variable != variable) kept.push_back(access);
  }
  statement.accesses = kept;
  map_expressions(statement.body, [&](const ExprPtr& root) {
    return rewrite(root, [&](const ExprPtr& node) {
      return node->op == Op::Load ? make(Op::Load, node->type, node->operands, moved_to[node->id])
                                  : node;
    });
  });
}

/// A new access to a scalar, or with `level` to the element for that loop's counter.
ExprPtr add_load(const Scop& scop, Statement& statement, int variable, std::optional<int> level,
                 bool is_write) {
  std::vector<ExprPtr> subscripts;
  std::vector<isl::pw_aff> functions;
  if (level) {
    functions.emplace_back(poly::variable(statement.domain, *level));
    subscripts.push_back(add_affine(statement, functions.back()));
  }
  statement.accesses.push_back(
      {variable, is_write,
       element_relation(scop.variables[variable], poly::graph(statement.domain, functions))});
  return make(Op::Load, scop.variables[variable].type, subscripts,
              std::ssize(statement.accesses) - 1);
}

/// An empty statement directly in loop `level` of `inner`, just before or after the code around
/// `inner`.
Statement sibling(const Scop& scop, const Statement& inner, int level, bool comes_first,
                  const std::string& name) {
  Statement made{
      name,
      inner.location,
      {inner.loops.begin(), inner.loops.begin() + level + 1},
      inner.position,
      poly::named(poly::project_out(inner.domain, level + 1, inner.depth() - level - 1), name)
          .coalesce()};
  made.typical_extents.assign(inner.typical_extents.begin(),
                              inner.typical_extents.begin() + level + 1);
  if (inner.depth() > level + 1) {
    const int loop = inner.loops[level + 1].position;
    for (const Statement& other : scop.statements)
      if (other.depth() > level + 1 && other.loops[level + 1].position == loop)
        made.position = std::max(made.position, other.position);
    if (comes_first) made.position = loop;
  }
  const auto is_taken = [&] {
    return std::ranges::count(scop.statements, made.position, &Statement::position) > 0;
  };
  do made.position += comes_first ? -1 : 1;
  while (is_taken());
  return made;
}

/// The updates of a statement, with whether they run in every instance.
void collect_updates(Block& block, bool is_certain, std::vector<std::pair<Node*, bool>>& updates) {
  for (Node& node : block) {
    if (node.kind == Node::Kind::Assign && node.target->op == Op::Load)
      updates.emplace_back(&node, is_certain);
    collect_updates(node.body, false, updates);
    collect_updates(node.otherwise, false, updates);
  }
}

/// Whether `update` is the only code in loop `level` that touches its variable.
bool is_only_user(const Scop& scop, int statement, const Node& update, int level) {
  const Statement& owner = scop.statements[statement];
  const int variable = owner.accesses[update.target->id].variable;
  const auto is_use = [&](const Expr& node) {
    return node.op == Op::Load && owner.accesses[node.id].variable == variable;
  };
  int uses = 0;
  for_each_load(owner, [&](const Expr& load) { uses += is_use(load) ? 1 : 0; });
  for_each_node(update.value, [&](const Expr& node) { uses -= is_use(node) ? 1 : 0; });
  return uses == 1 &&
         std::ranges::all_of(
             users_by_variable(scop, all_statements(scop)).at(variable), [&](int other) {
               return other == statement || common_depth(scop, {statement, other}) <= level;
             });
}

bool split_one(Scop& scop, int position, int level, bool reassociate) {
  Statement& statement = scop.statements[position];
  std::vector<std::pair<Node*, bool>> updates;
  collect_updates(statement.body, true, updates);
  for (const auto& [update, is_certain] : updates) {
    const int total = statement.accesses[update->target->id].variable;
    const std::optional<Reduction> reduction = find_reduction(statement, *update, reassociate);
    if (!reduction || scop.variables[total].rank() > 0 ||
        scop.variables[total].private_depth > level ||
        !is_only_user(scop, position, *update, level))
      continue;
    // A stored term would be rounded where the other candidates may fuse it into the sum.
    const bool is_one_term =
        is_certain && statement.depth() == level + 1 && update->value->op < Op::MultiplyAdd &&
        update->value->op != Op::Subtract && reduction->term->type == update->target->type;
    if (!is_one_term && !reduction->can_regroup) continue;

    const Type type = update->target->type;
    const int partial = add_variable(scop, {.name = scop.variables[total].name + "_part",
                                            .type = type,
                                            .dimensions = {{integer(0), {}, {}}},
                                            .live_out = false});
    const std::string stem = statement.name + "_" + scop.variables[partial].name;
    Statement fold = sibling(scop, statement, level, false, stem + "_fold");
    const ExprPtr old = add_load(scop, fold, total, {}, false);
    const ExprPtr term = add_load(scop, fold, partial, level, false);
    fold.body = {assignment(statement.location, add_load(scop, fold, total, {}, true),
                            reduce_with(statement, *update, *reduction, old, term))};
    Statement start = sibling(scop, statement, level, true, stem + "_start");
    start.body = {assignment(statement.location, add_load(scop, start, partial, level, true),
                             identity_of(*reduction, type))};

    update->value = is_one_term ? reduction->term
                                : reduce_with(statement, *update, *reduction,
                                              add_load(scop, statement, partial, level, false),
                                              reduction->term);
    update->target = add_load(scop, statement, partial, level, true);
    drop_accesses(statement, total);
    insert_statement(scop, fold);
    if (!is_one_term) insert_statement(scop, start);
    return true;
  }
  return false;
}

}  // namespace

bool split_reductions(Scop& scop, const std::string& statement, int level, bool reassociate) {
  const auto position = [&] {
    return static_cast<int>(std::ranges::find(scop.statements, statement, &Statement::name) -
                            scop.statements.begin());
  };
  bool changed = false;
  while (scop.statements[position()].depth() > level &&
         split_one(scop, position(), level, reassociate))
    changed = true;
  return changed;
}

}  // namespace toroid
