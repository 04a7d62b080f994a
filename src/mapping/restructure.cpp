#include "mapping/restructure.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

#include "model/names.h"

namespace toroid {
namespace {

/// The positions of a statement's loops and then its own, which order it in the text.
std::vector<int> path_of(const Statement& statement) {
  std::vector<int> path;
  path.reserve(statement.loops.size() + 1);
  for (const Loop& loop : statement.loops) path.push_back(loop.position);
  path.push_back(statement.position);
  return path;
}

/// Spaces the positions out again. Statements are in the order of the text, and neighbours share
/// the loops whose old positions agree.
void renumber(Scop& scop) {
  std::vector<int> previous;
  std::vector<int> open;
  int next = 0;
  for (Statement& statement : scop.statements) {
    std::vector<int> path = path_of(statement);
    path.pop_back();
    open.resize(std::ranges::mismatch(path, previous).in1 - path.begin());
    while (open.size() < path.size()) open.push_back(next += kPositionsPerStatement);
    for (const auto& [loop, position] : llvm::zip(statement.loops, open)) loop.position = position;
    statement.position = next += kPositionsPerStatement;
    previous = path;
  }
}

/// A name for a counter of `statement` that hides nothing which its code may use.
std::string fresh_counter(const Scop& scop, const Statement& statement, const std::string& wanted) {
  Names names;
  for (const Variable& variable : scop.variables) names.reserve(variable.name);
  for (const Parameter& parameter : scop.parameters) names.reserve(parameter.name);
  for (const Loop& loop : statement.loops) names.reserve(loop.counter);
  return names.fresh(wanted);
}

/// `fresh_position` counts down through positions that no loop has.
Statement copy_statement(const Scop& scop, const Copy& copy, const std::string& name,
                         int& fresh_position) {
  const Statement& neighbour = scop.statements[copy.place.statement];
  Statement made{name,
                 neighbour.location,
                 {neighbour.loops.begin(), neighbour.loops.begin() + copy.place.depth},
                 0,
                 poly::named(copy.instances, name).coalesce()};
  made.typical_extents = typical_extents(scop, made.domain);
  std::vector<isl::pw_aff> element;
  std::vector<ExprPtr> subscripts;
  for (const isl::pw_aff& subscript : copy.subscripts) {
    subscripts.push_back(add_affine(made, subscript));
    element.push_back(made.affine[subscripts.back()->id]);
  }
  while (made.depth() < poly::dimensions(made.domain))
    made.loops.push_back({--fresh_position, fresh_counter(scop, made, "index")});
  const auto load = [&](int variable, bool is_write) {
    made.accesses.push_back(
        {variable, is_write,
         element_relation(scop.variables[variable], poly::graph(made.domain, element))});
    return make(Op::Load, scop.variables[variable].type, subscripts, std::ssize(made.accesses) - 1);
  };
  const ExprPtr value = load(copy.from, false);
  made.body = {assignment(made.location, load(copy.to, true), value)};
  return made;
}

/// The position of the old statement before which a new one at `place` goes.
int successor_of(const Scop& scop, const Insertion& place) {
  const auto is_inside = [&](int other) {
    return other >= 0 && other < std::ssize(scop.statements) &&
           common_depth(scop, {place.statement, other}) > place.depth;
  };
  int end = place.statement;
  const int step = place.comes_first ? -1 : 1;
  while (is_inside(end + step)) end += step;
  return place.comes_first ? end : end + 1;
}

}  // namespace

void distribute_loops(Scop& scop, const std::vector<Group>& groups) {
  std::vector<Statement> ordered;
  const int span = scop.statements.back().position + 1;
  for (const auto& [index, group] : llvm::enumerate(groups))
    for (const int statement : group)
      // It is enough that neighbouring groups differ.
      for (Loop& loop : ordered.emplace_back(scop.statements[statement]).loops)
        loop.position += index % 2 == 0 ? 0 : span;
  scop.statements = ordered;
  renumber(scop);
}

std::map<int, isl::multi_aff> wrap_in_loop(Scop& scop, const std::map<int, isl::aff>& times,
                                           const std::string& counter) {
  Statement everyone;
  Group group;
  for (const auto& [statement, time] : times) {
    llvm::append_range(everyone.loops, scop.statements[statement].loops);
    group.push_back(statement);
  }
  const Loop outer{-1, fresh_counter(scop, everyone, counter)};
  const std::vector<Variable> before = scop.variables;
  for (const auto& [variable, users] : users_by_variable(scop, group))
    if (before[variable].private_depth > 0) ++scop.variables[variable].private_depth;

  std::map<int, isl::multi_aff> old_instances;
  for (const auto& [position, time] : times) {
    Statement& statement = scop.statements[position];
    std::vector<isl::pw_aff> counters{time};
    llvm::append_range(counters, poly::counters_of(statement.domain));
    const isl::set domain =
        poly::named(poly::graph(statement.domain, counters).range(), statement.name);
    isl::multi_aff inner = isl::multi_aff::zero(
        isl::manage(isl_map_from_domain_and_range(domain.copy(), statement.domain.copy())).space());
    for (int level = 0; level < statement.depth(); ++level)
      inner = inner.set_at(level, poly::variable(domain, level + 1));

    for (Access& access : statement.accesses)
      access.relation = element_relation(scop.variables[access.variable],
                                         stored_elements(before[access.variable], access.relation)
                                             .preimage_domain(inner)
                                             .intersect_domain(domain));
    for (isl::pw_aff& function : statement.affine) function = function.pullback(inner);
    statement.domain = domain;
    statement.loops.insert(statement.loops.begin(), outer);
    statement.typical_extents = typical_extents(scop, domain);
    old_instances.emplace(position, inner);
  }
  renumber(scop);
  return old_instances;
}

Group split_loop(Scop& scop, const Group& loop, int level, const isl::pw_aff& lead) {
  Names names;
  for (const Statement& statement : scop.statements) names.reserve(statement.name);
  std::vector<Statement> first;
  std::vector<Statement> second;
  for (const int member : loop) {
    Statement early = scop.statements[member];
    Statement late = early;
    const isl::set where = poly::where_negative(lead, early.domain);
    restrict_to(early, where);
    restrict_to(late, where.complement());
    if (!late.domain.is_empty()) {
      rename(early, names.fresh(early.name));
      second.push_back(late);
    }
    --early.loops[level].position;
    if (!early.domain.is_empty()) first.push_back(early);
  }
  Group group(first.size());
  std::iota(group.begin(), group.end(), loop.front());
  llvm::append_range(first, second);
  for (Statement& statement : first)
    statement.typical_extents = typical_extents(scop, statement.domain);
  const auto start = scop.statements.begin() + loop.front();
  scop.statements.insert(scop.statements.erase(start, start + std::ssize(loop)), first.begin(),
                         first.end());
  renumber(scop);

  // A private variable belongs to one loop.
  for (const auto& [variable, users] : users_by_variable(scop, group))
    if (scop.variables[variable].private_depth > level)
      redirect(scop, users, variable, add_variable(scop, scop.variables[variable]));
  return group;
}

int add_copy_of(Scop& scop, int variable) {
  const Variable& original = scop.variables[variable];
  return add_variable(scop, {.name = original.name + kCopySuffix,
                             .type = original.type,
                             .dimensions = std::vector(original.rank(), Dimension{integer(0)}),
                             .live_out = false});
}

std::vector<std::string> add_copies(Scop& scop, const std::vector<Copy>& copies) {
  // Between two old statements, copies end the loops of the first from the inside out, and then
  // start those of the second.
  std::multimap<std::tuple<int, bool, int>, Statement> ordered;
  for (int old = 0; old < std::ssize(scop.statements); ++old)
    ordered.emplace(std::tuple(old, true, kMaxLoopDepth + 1), scop.statements[old]);
  Names names;
  for (const Statement& statement : scop.statements) names.reserve(statement.name);
  std::vector<std::string> added;
  int fresh_position = 0;
  for (const Copy& copy : copies) {
    const auto [neighbour, depth, comes_first] = copy.place;
    added.push_back(names.fresh("S_" + scop.variables[copy.to].name));
    ordered.emplace(
        std::tuple(successor_of(scop, copy.place), comes_first, comes_first ? depth : -depth),
        copy_statement(scop, copy, added.back(), fresh_position));
  }
  scop.statements.clear();
  llvm::append_range(scop.statements, llvm::make_second_range(ordered));
  renumber(scop);
  return added;
}

std::optional<isl::multi_aff> usual_first_partner(const Scop& scop, const isl::map& pairs) {
  std::optional<isl::multi_aff> usual;
  double most = 0;
  pairs.lexmin_pw_multi_aff().foreach_piece(
      [&](const isl::set& where, const isl::multi_aff& first) {
        if (first.involves_locals() || where.intersect_params(scop.typical).is_empty()) return;
        for (int at = 0; at < static_cast<int>(first.size()); ++at)
          if (!poly::linear_part(first.at(at))) return;
        const std::vector<double> extents = typical_extents(scop, where);
        const double points = std::reduce(extents.begin(), extents.end(), 1.0, std::multiplies{});
        if (points > most) usual = first;
        most = std::max(most, points);
      });
  return usual;
}

}  // namespace toroid
