#include "mapping/pivots.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/dependences.h"
#include "analysis/privatise.h"
#include "mapping/restructure.h"

namespace toroid {
namespace {

/// The loop over the steps, and two over the matrix.
constexpr int kLoops = 3;
/// Each statement may become four, and the analysis takes time with the square of their number.
constexpr std::size_t kMostStatements = 8;

/// A matrix that a loop updates in steps.
struct Matrix {
  int variable = 0;
  /// For some subscripts, the index of the pivot, as a function of the step.
  std::map<std::size_t, isl::pw_aff> pivots;
};

/// Whether `subscript` is counter `level` plus something that no loop changes.
bool follows(const isl::pw_aff& subscript, int level) {
  const std::optional<poly::Row> steps = poly::linear_part(subscript);
  return steps && (*steps)[level] == 1 && std::ranges::count(*steps, 0) + 1 == std::ssize(*steps);
}

/// Visits each subscript of `variable` in `group` that follows loop `level`, as a function of the
/// counters up to that one.
void for_each_follower(const Scop& scop, const Group& group, int variable, int level,
                       const std::function<void(std::size_t, const isl::pw_aff&)>& visit) {
  for (const int member : group) {
    const Statement& statement = scop.statements[member];
    for_each_load(statement, [&](const Expr& load) {
      const auto subscripts = affine_subscripts(statement, load);
      if (statement.accesses[load.id].variable != variable || !subscripts) return;
      for (const auto& [at, subscript] : llvm::enumerate(*subscripts))
        if (follows(subscript, level))
          visit(at, poly::without_dimensions(subscript, level + 1, statement.depth() - level - 1));
    });
  }
}

/// Tiles of loops with strides would take the solver many seconds.
bool is_dense_nest(const Statement& statement) {
  return statement.depth() == kLoops && !statement.domain.involves_locals();
}

/// The matrix whose elements `statement` writes again in each step.
std::optional<Matrix> updated_matrix(const Scop& scop, const Group& steps, int statement) {
  const Statement& own = scop.statements[statement];
  const auto write = std::ranges::find_if(own.accesses, [&](const Access& access) {
    return access.is_write && scop.variables[access.variable].private_depth == 0;
  });
  if (own.loops[0].counts_down || write == own.accesses.end() ||
      std::ranges::any_of(written_subscripts(own),
                          [](const isl::pw_aff& index) { return poly::depends_on(index, 0); }))
    return {};
  Matrix matrix{write->variable};
  for_each_follower(scop, steps, matrix.variable, 0, [&](std::size_t at, const isl::pw_aff& index) {
    matrix.pivots.emplace(at, index);
  });
  return matrix;
}

/// How far each iteration of loop `level` around `statement` is ahead of the pivot; negative behind
/// it. Nothing unless the loop runs upwards along a subscript that has a pivot.
std::optional<isl::pw_aff> lead_on_pivot(const Scop& scop, const Matrix& matrix, int statement,
                                         int level) {
  std::optional<isl::pw_aff> lead;
  if (scop.statements[statement].loops[level].counts_down) return lead;
  const isl::set counters = poly::universe(scop.context.ctx(), level + 1);
  for_each_follower(scop, in_same_loop(scop, all_statements(scop), statement, level),
                    matrix.variable, level, [&](std::size_t at, const isl::pw_aff& index) {
                      if (!lead && matrix.pivots.contains(at))
                        lead = index.sub(poly::lifted(matrix.pivots.at(at), counters));
                    });
  return lead;
}

/// Whether the heavy statements work both behind the pivot and ahead of it, along one of the loops.
bool works_on_both_sides(const Scop& scop, const Matrix& matrix, const Group& heavy) {
  for (int level = 1; level < kLoops; ++level) {
    bool behind = false;
    bool ahead = false;
    for (const int statement : heavy)
      if (const auto lead = lead_on_pivot(scop, matrix, statement, level)) {
        const isl::set& domain = scop.statements[statement].domain;
        behind = behind || !domain.is_disjoint(poly::where_negative(*lead, domain));
        ahead = ahead || !domain.is_disjoint(poly::where_negative(lead->neg(), domain));
      }
    if (behind && ahead) return true;
  }
  return false;
}

bool is_invariant(const Scop& scop, const Statement& statement, const Expr& load, int level) {
  return std::ranges::none_of(load.operands, [&](const ExprPtr& subscript) {
    return varies_with(scop, statement, subscript, level);
  });
}

/// The outermost loop of `statement`, from `level` outwards, ahead of which `load` may be saved.
/// Nothing if nothing overwrites what it reads, or the elements may not exist.
std::optional<int> earliest_save(const Scop& scop, int statement, const Expr& load, int level) {
  const Statement& own = scop.statements[statement];
  const Access& read = own.accesses[load.id];
  if (read.is_write || scop.variables[read.variable].private_depth > 0 ||
      !is_invariant(scop, own, load, level) || is_written_once(scop, read.variable) ||
      !affine_subscripts(own, load) || !surely_exists(scop, read))
    return {};
  const std::vector<Edge> writers =
      as_edges(scop, accesses_of(scop, true, read.variable).apply_range(read.relation.reverse()));
  const auto is_written_in = [&](int loop) {
    return std::ranges::any_of(writers, [&](const Edge& edge) {
      return common_depth(scop, {edge.from, statement}) > loop &&
             !poly::equate_prefix(edge.pairs, loop).is_empty();
    });
  };
  std::optional<int> earliest;
  for (; level > 0 && is_invariant(scop, own, load, level) && !is_written_in(level); --level)
    earliest = level;
  return earliest;
}

/// A copy of what `load` reads in loop `level` of `statement`, to run just before that loop.
Copy copy_ahead(const Scop& scop, int statement, const Expr& load, int level, int to) {
  const Statement& own = scop.statements[statement];
  Copy copy{{statement, level, true}, own.domain, {}, to, own.accesses[load.id].variable};
  for (const ExprPtr& subscript : load.operands)
    copy.subscripts.push_back(own.affine[subscript->id]);
  for (int inner = own.depth() - 1; inner >= level; --inner) {
    if (!is_invariant(scop, own, load, inner)) continue;
    copy.instances = poly::project_out(copy.instances, inner, 1);
    for (isl::pw_aff& index : copy.subscripts) index = poly::without_dimensions(index, inner, 1);
  }
  return copy;
}

bool is_same(const Copy& left, const Copy& right) {
  return left.to == right.to &&
         poly::dimensions(left.instances) == poly::dimensions(right.instances) &&
         poly::graph(left.instances, left.subscripts)
             .is_equal(poly::graph(right.instances, right.subscripts));
}

/// The statements `behind` the pivot in loop `level` read what stays the same in it from copies.
void save_pivots(Scop& scop, const Group& behind, int level) {
  std::vector<Copy> copies;
  std::map<std::pair<int, int>, int> saved;
  for (const int statement : behind)
    for_each_load(scop.statements[statement], [&](const Expr& load) {
      const std::optional<int> loop = earliest_save(scop, statement, load, level);
      if (!loop) return;
      const int variable = scop.statements[statement].accesses[load.id].variable;
      if (!saved.contains({variable, *loop}))
        saved[{variable, *loop}] = add_copy_of(scop, variable);
      const Copy copy = copy_ahead(scop, statement, load, *loop, saved[{variable, *loop}]);
      if (std::ranges::none_of(copies, [&](const Copy& known) { return is_same(known, copy); }))
        copies.push_back(copy);
      redirect(scop, scop.statements[statement], static_cast<int>(load.id), copy.to);
    });
  add_copies(scop, copies);
}

/// The loop over the steps that has the statement called `member`.
Group steps_with(const Scop& scop, const std::string& member) {
  return in_same_loop(scop, all_statements(scop), statement_named(scop, member), 0);
}

/// The loops at `level` in the loop over the steps, each by the name of its first statement.
std::vector<std::string> loops_at(const Scop& scop, const std::string& member, int level) {
  std::vector<std::string> loops;
  for (const Group& child : children_at(scop, steps_with(scop, member), level))
    if (scop.statements[child.front()].depth() > level)
      loops.push_back(scop.statements[child.front()].name);
  return loops;
}

/// The parts of a loop cannot share a private variable from further out.
void expand_shared(Scop& scop, const Group& loop, int level) {
  for (const auto& [variable, users] : users_by_variable(scop, loop))
    if (const Variable& own = scop.variables[variable];
        own.private_depth > 0 && own.private_depth <= level &&
        own.private_depth + own.rank() <= kMaxArrayRank)
      expand(scop, variable);
}

/// Inner loops come first, so that both parts of an outer one share the array that they save in.
void split_loops(Scop& scop, const Matrix& matrix, const std::string& member) {
  for (int level = kLoops - 1; level > 0; --level)
    for (const std::string& first : loops_at(scop, member, level)) {
      const int statement = statement_named(scop, first);
      const std::optional<isl::pw_aff> lead = lead_on_pivot(scop, matrix, statement, level);
      if (!lead) continue;
      const Group loop = in_same_loop(scop, all_statements(scop), statement, level);
      expand_shared(scop, loop, level);
      save_pivots(scop, split_loop(scop, loop, level, *lead), level);
    }
}

}  // namespace

std::optional<Quadrants> split_into_quadrants(const Scop& scop) {
  Quadrants split{scop};
  std::vector<std::string> members;
  for (const Group& steps : children_at(scop, all_statements(scop), 0)) {
    if (steps.size() > kMostStatements) continue;
    const std::vector<int> heavy = heavy_statements(scop, steps, 0);
    if (!std::ranges::all_of(heavy,
                             [&](int update) { return is_dense_nest(scop.statements[update]); }))
      continue;
    const std::optional<Matrix> matrix = updated_matrix(scop, steps, heavy.front());
    if (!matrix || !works_on_both_sides(scop, *matrix, heavy)) continue;
    split_loops(split.scop, *matrix, members.emplace_back(scop.statements[heavy.front()].name));
  }
  if (members.empty()) return {};
  for (const std::string& member : members)
    llvm::append_range(split.updates,
                       heavy_statements(split.scop, steps_with(split.scop, member), 0));
  std::ranges::sort(split.updates);
  return split;
}

}  // namespace toroid
