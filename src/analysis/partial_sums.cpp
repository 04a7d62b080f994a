#include "analysis/partial_sums.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "analysis/chunks.h"
#include "analysis/reductions.h"
#include "model/lower.h"

namespace toroid {
namespace {

/// A larger array is not worth a copy for each chunk.
constexpr double kMaxElements = 65536;
/// A chunk has this many updates for each element of its copy.
constexpr double kUpdatesPerElement = 16;
/// A chunk has at least this many updates, or this many rows if it sums columns.
constexpr double kMinChunk = 256;
/// Inner loops may be far shorter than is typical, so they count for no more updates than this.
constexpr double kMaxInnerUpdates = 64;
/// Partial results for columns compete with a partition across them, and win only if they are few.
constexpr double kFewColumns = 4;

double product(std::span<const double> factors) {
  return std::reduce(factors.begin(), factors.end(), 1.0, std::multiplies{});
}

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

/// A new access to the element of `variable` whose subscripts are the counters of `levels`.
ExprPtr add_load(const Scop& scop, Statement& statement, int variable,
                 const std::vector<int>& levels, bool is_write, bool is_certain = true) {
  std::vector<ExprPtr> subscripts;
  std::vector<isl::pw_aff> functions;
  for (const int level : levels) {
    functions.emplace_back(poly::variable(statement.domain, level));
    subscripts.push_back(add_affine(statement, functions.back()));
  }
  statement.accesses.push_back(
      {variable, is_write,
       element_relation(scop.variables[variable], poly::graph(statement.domain, functions)),
       is_certain});
  return make(Op::Load, scop.variables[variable].type, subscripts,
              std::ssize(statement.accesses) - 1);
}

/// A new access to the element of `partial` that stands for `target` in this iteration of loop
/// `level`.
ExprPtr add_partial_load(const Scop& scop, Statement& statement, const Expr& target, int partial,
                         int level, bool is_write) {
  const Access total = statement.accesses[target.id];
  const isl::pw_aff iteration = poly::variable(statement.domain, level);
  const isl::map elements = isl::manage(isl_map_flat_range_product(
      poly::graph(statement.domain, {iteration}).release(),
      stored_elements(scop.variables[total.variable], total.relation).release()));
  statement.accesses.push_back(
      {partial, is_write, element_relation(scop.variables[partial], elements)});
  std::vector<ExprPtr> subscripts = target.operands;
  subscripts.insert(subscripts.begin(), add_affine(statement, iteration));
  return make(Op::Load, scop.variables[partial].type, subscripts,
              std::ssize(statement.accesses) - 1);
}

/// { [counters of the loops outside `level`] -> [element] }: all that loop `level` may update.
isl::map elements_of(const Scop& scop, const Statement& statement, const Expr& target, int level) {
  const Access& access = statement.accesses[target.id];
  return isl::manage(isl_map_project_out(
      stored_elements(scop.variables[access.variable], access.relation).release(), isl_dim_in,
      level, statement.depth() - level));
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

/// Puts a statement that `sibling` made into one more loop for each subscript of `elements`.
void loop_over(Scop& scop, Statement& statement, const isl::map& elements) {
  const int rank = static_cast<int>(elements.range_tuple_dim());
  if (rank == 0) return;
  const isl::set all = isl::manage(isl_set_insert_dims(elements.wrap().flatten().release(),
                                                       isl_dim_set, statement.depth() - 1, 1));
  statement.domain = poly::named(poly::add_dimensions(statement.domain, rank), statement.name)
                         .intersect(poly::named(all, statement.name))
                         .coalesce();
  const std::vector<double> extents = typical_extents(scop, elements.range());
  for (const double extent : extents) {
    const int counter = add_variable(scop, {.name = "element", .live_out = false});
    statement.loops.push_back({statement.position, scop.variables[counter].name});
    statement.typical_extents.push_back(extent);
  }
}

/// The assignments to memory in `block`, with whether they run in every instance.
template <typename Nodes>
auto updates_in(Nodes& block, bool is_certain = true)
    -> std::vector<std::pair<decltype(block.data()), bool>> {
  std::vector<std::pair<decltype(block.data()), bool>> updates;
  for (auto& node : block) {
    if (node.kind == Node::Kind::Assign && node.target->op == Op::Load)
      updates.emplace_back(&node, is_certain);
    for (auto* inner : {&node.body, &node.otherwise})
      std::ranges::copy(updates_in(*inner, false), std::back_inserter(updates));
  }
  return updates;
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
  const Group users = users_by_variable(scop, all_statements(scop)).at(variable);
  return uses == 1 && in_same_loop(scop, users, statement, level).size() == 1;
}

/// How one update is split.
struct Split {
  /// Its position among the statement's updates.
  std::size_t update = 0;
  /// Nothing for the assignment of a constant, whose partial result says whether it happened.
  std::optional<Reduction> reduction;
  /// Each partial result is a single term, and needs no start.
  bool is_one_term = false;
  /// The iterations that share a partial result.
  std::int64_t chunk = 1;
};

bool is_constant_value(const ExprPtr& value) {
  return !any_node(value, [](const Expr& node) {
    return node.op != Op::Integer && node.op != Op::Literal && node.op != Op::Cast &&
           node.op != Op::Negate;
  });
}

/// Nothing unless all iterations of loop `level` may update the same few elements.
std::optional<std::int64_t> chunk_for_array(const Scop& scop, const Statement& statement,
                                            const Expr& target, int level) {
  const int rank = static_cast<int>(target.operands.size());
  const double elements =
      product(typical_extents(scop, elements_of(scop, statement, target, level).range()));
  if (rank == kMaxArrayRank || level + rank >= kMaxLoopDepth || elements > kMaxElements ||
      std::ranges::any_of(target.operands, [&](const ExprPtr& subscript) {
        return subscript->op == Op::Affine && varies_with(scop, statement, subscript, level);
      }))
    return {};
  const double updates = std::max(kMinChunk, kUpdatesPerElement * elements);
  const double inner = product(std::span(statement.typical_extents).subspan(level + 1));
  const double iterations = affine_subscripts(statement, target)
                                ? kMinChunk
                                : std::ceil(updates / std::min(inner, kMaxInnerUpdates));
  return std::bit_ceil(static_cast<std::uint64_t>(iterations));
}

std::optional<Split> plan_split(const Scop& scop, int position, const Node& update, bool is_certain,
                                int level, bool reassociate) {
  const Statement& statement = scop.statements[position];
  const Variable& total = scop.variables[statement.accesses[update.target->id].variable];
  Split split{.reduction = find_reduction(statement, update, reassociate)};
  const std::optional<Reduction>& reduction = split.reduction;
  const bool is_exact = is_certain && affine_subscripts(statement, *update.target);
  if ((!reduction && (is_exact || !is_constant_value(update.value))) ||
      total.private_depth > level || !is_only_user(scop, position, update, level))
    return {};
  // `x = x && term` turns a 5 into a 1, which a partial result cannot tell from no update at all.
  if (reduction && reduction->is_logical() && total.type != Type::Bool && !is_exact) return {};
  // A stored term would be rounded where the other candidates may fuse it into the sum.
  split.is_one_term = reduction && total.rank() == 0 && is_certain &&
                      statement.depth() == level + 1 && update.value->op < Op::MultiplyAdd &&
                      update.value->op != Op::Subtract && reduction->term->type == total.type;
  if (reduction && !split.is_one_term && !reduction->can_regroup) return {};
  const std::optional<std::int64_t> chunk =
      total.rank() == 0 ? 1 : chunk_for_array(scop, statement, *update.target, level);
  split.chunk = chunk.value_or(0);
  return chunk ? std::optional(split) : std::nullopt;
}

std::optional<Split> find_split(const Scop& scop, int position, int level, bool reassociate) {
  const auto updates = updates_in(scop.statements[position].body);
  for (std::size_t at = 0; at < updates.size(); ++at)
    if (auto split = plan_split(scop, position, *updates[at].first, updates[at].second, level,
                                reassociate)) {
      split->update = at;
      return split;
    }
  return {};
}

/// The body of `fold`, which joins `part` to the elements `levels` of the update's target. It
/// leaves alone what no update reached, since that may not exist.
Node folding(const Scop& scop, Statement& fold, const Statement& statement, const Node& update,
             const Split& split, const std::vector<int>& levels, const ExprPtr& part,
             const ExprPtr& identity) {
  const Access& total = statement.accesses[update.target->id];
  const bool exists = total.is_certain || levels.empty();
  const ExprPtr old = add_load(scop, fold, total.variable, levels, false, exists);
  Node joining = assignment(
      statement.location, add_load(scop, fold, total.variable, levels, true, exists),
      split.reduction ? reduce_with(statement, update, *split.reduction, old, part) : update.value);
  if (split.reduction && exists) return joining;
  const bool starts_as_nan = split.reduction && split.reduction->skips_nan;
  return {.kind = Node::Kind::If,
          .location = statement.location,
          .condition = starts_as_nan ? make(Op::Equal, Type::Bool, {part, part})
                                     : make(Op::NotEqual, Type::Bool, {part, identity}),
          .body = {joining}};
}

void apply(Scop& scop, int position, int level, const Split& split) {
  Statement& statement = scop.statements[position];
  Node& update = *updates_in(statement.body)[split.update].first;
  const ExprPtr target = update.target;
  const int total = statement.accesses[target->id].variable;
  const std::optional<Reduction>& reduction = split.reduction;
  const Type type = reduction ? target->type : Type::Bool;
  const ExprPtr identity = reduction ? identity_of(*reduction, type) : integer(0, type);
  const int partial = add_variable(scop, {.name = scop.variables[total].name + "_part",
                                          .type = type,
                                          .dimensions = std::vector<Dimension>(
                                              target->operands.size() + 1, {integer(0), {}, {}}),
                                          .live_out = false});
  for (int inner = level + 1; inner < statement.depth(); ++inner)
    if (affine_subscripts(statement, *target) && varies_with(scop, statement, target, inner))
      statement.typical_extents[inner] = std::min(statement.typical_extents[inner], kFewColumns);
  std::vector<int> levels(target->operands.size() + 1);
  std::iota(levels.begin(), levels.end(), level);
  const auto neighbour = [&](bool comes_first, const std::string& role) {
    Statement made = sibling(scop, statement, level, comes_first,
                             statement.name + "_" + scop.variables[partial].name + role);
    loop_over(scop, made, elements_of(scop, statement, *target, level));
    return made;
  };

  Statement fold = neighbour(false, "_fold");
  fold.body = {folding(scop, fold, statement, update, split, {levels.begin() + 1, levels.end()},
                       add_load(scop, fold, partial, levels, false), identity)};
  Statement start = neighbour(true, "_start");
  start.body = {
      assignment(statement.location, add_load(scop, start, partial, levels, true), identity)};

  if (split.is_one_term) {
    update.value = reduction->term;
  } else {
    const ExprPtr old = add_partial_load(scop, statement, *target, partial, level, false);
    update.value = reduction ? reduce_with(statement, update, *reduction, old, reduction->term)
                             : integer(1, type);
  }
  update.target = add_partial_load(scop, statement, *target, partial, level, true);
  drop_accesses(statement, total);
  insert_statement(scop, fold);
  if (!split.is_one_term) insert_statement(scop, start);
}

}  // namespace

bool split_reductions(Scop& scop, const std::string& statement, int level, bool reassociate) {
  const auto position = [&] {
    return static_cast<int>(std::ranges::find(scop.statements, statement, &Statement::name) -
                            scop.statements.begin());
  };
  bool changed = false;
  while (scop.statements[position()].depth() > level) {
    std::optional<Split> split = find_split(scop, position(), level, reassociate);
    if (!split) break;
    const bool is_chunked = scop.statements[position()].loops[level].is_over_chunks;
    if (split->chunk > 1 && !is_chunked &&
        !split_into_chunks(scop, position(), level, split->chunk))
      break;
    apply(scop, position(), level, *split);
    changed = true;
  }
  return changed;
}

bool reduces_into_array(const Scop& scop, int statement, int level, bool reassociate) {
  const Statement& own = scop.statements[statement];
  return own.depth() > level && std::ranges::any_of(updates_in(own.body), [&](const auto& update) {
           return !update.first->target->operands.empty() &&
                  plan_split(scop, statement, *update.first, update.second, level, reassociate);
         });
}

std::optional<Refusal> find_indexed_write(const Scop& scop) {
  std::optional<Refusal> found;
  for (const Statement& statement : scop.statements) {
    const auto name_of = [&](const Expr& load) {
      return scop.variables[statement.accesses[load.id].variable].name;
    };
    for (const auto& [update, is_certain] : updates_in(statement.body))
      for (const ExprPtr& subscript : update->target->operands)
        for_each_node(subscript, [&](const Expr& node) {
          if (!found && node.op == Op::Load && !node.operands.empty())
            found = indexed_write(update->location, name_of(*update->target), name_of(node));
        });
  }
  return found;
}

}  // namespace toroid
