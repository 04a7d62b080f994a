#include "analysis/chunks.h"

#include <algorithm>

namespace toroid {
namespace {

/// The inner loop's position lies between the outer one's and that of its first statement.
constexpr int kInnerPosition = kPositionsPerStatement / 2;

/// Renumbers the instances of `statement`. `before` has the variables as its accesses knew them.
void add_chunk_loop(Statement& statement, int level, std::int64_t size, const std::string& counter,
                    const std::vector<Variable>& before, const std::vector<Variable>& after) {
  const isl::set wider =
      poly::named(isl::manage(isl_set_insert_dims(statement.domain.copy(), isl_dim_set, level, 1)),
                  statement.name);
  const isl::aff within =
      poly::variable(wider, level + 1).sub(poly::variable(wider, level).scale(size));
  statement.domain = wider.intersect(within.ge_set(poly::constant(wider, 0)))
                         .intersect(within.lt_set(poly::constant(wider, size)));
  for (Access& access : statement.accesses) {
    const isl::map elements = isl::manage(isl_map_insert_dims(
        stored_elements(before[access.variable], access.relation).release(), isl_dim_in, level, 1));
    access.relation = element_relation(
        after[access.variable],
        elements.set_domain_tuple(statement.name).intersect_domain(statement.domain));
  }
  for (isl::pw_aff& function : statement.affine)
    function =
        poly::lifted(isl::manage(isl_pw_aff_insert_dims(function.copy(), isl_dim_in, level, 1)),
                     statement.domain);

  const Loop whole = statement.loops[level];
  statement.loops[level].position += kInnerPosition;
  statement.loops.insert(statement.loops.begin() + level,
                         {whole.position, counter, whole.counts_down, true});
  // Typical sizes are too small to show how many chunks there are when it matters.
  statement.typical_extents.insert(
      statement.typical_extents.begin() + level + 1,
      std::min(statement.typical_extents[level], static_cast<double>(size)));
}

}  // namespace

bool split_into_chunks(Scop& scop, int statement, int level, std::int64_t size) {
  const Group members = in_same_loop(scop, all_statements(scop), statement, level);
  if (std::ranges::any_of(members, [&](int member) {
        const std::vector<Loop>& loops = scop.statements[member].loops;
        return std::ssize(loops) == kMaxLoopDepth ||
               std::ranges::any_of(loops, &Loop::is_over_chunks);
      }))
    return false;

  const std::string counter =
      scop.variables[add_variable(scop, {.name = "chunk", .live_out = false})].name;
  const std::vector<Variable> before = scop.variables;
  for (const auto& [variable, users] : users_by_variable(scop, members))
    if (scop.variables[variable].private_depth > level) ++scop.variables[variable].private_depth;
  for (const int member : members)
    add_chunk_loop(scop.statements[member], level, size, counter, before, scop.variables);
  return true;
}

}  // namespace toroid
