#include "analysis/graph.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace toroid {
namespace {

unsigned position_in(const Group& group, int statement) {
  return std::ranges::lower_bound(group, statement) - group.begin();
}

/// For each member, the members that it reaches, itself included.
std::vector<llvm::BitVector> reachability(const Group& group, const std::vector<Edge>& edges,
                                          bool both_ways) {
  std::vector<llvm::BitVector> reaches(group.size(), llvm::BitVector(group.size()));
  for (unsigned member = 0; member < group.size(); ++member) reaches[member].set(member);
  for (const Edge& edge : edges) {
    reaches[position_in(group, edge.from)].set(position_in(group, edge.to));
    if (both_ways) reaches[position_in(group, edge.to)].set(position_in(group, edge.from));
  }
  for (unsigned via = 0; via < group.size(); ++via)
    for (llvm::BitVector& row : reaches)
      if (row[via]) row |= reaches[via];
  return reaches;
}

/// Repeatedly takes the first member that nothing left must precede, with all that reach it.
std::vector<Group> peel(const Group& group, const std::vector<llvm::BitVector>& reaches) {
  std::vector<Group> parts;
  llvm::BitVector left(group.size(), true);
  while (left.any()) {
    const auto is_ready = [&](unsigned member) {
      return llvm::all_of(left.set_bits(), [&](unsigned other) {
        return !reaches[other][member] || reaches[member][other];
      });
    };
    const unsigned first = *llvm::find_if(left.set_bits(), is_ready);
    parts.emplace_back();
    for (unsigned other = 0; other < group.size(); ++other) {
      if (!left[other] || !reaches[other][first]) continue;
      parts.back().push_back(group[other]);
      left.reset(other);
    }
  }
  return parts;
}

}  // namespace

bool contains(const Group& group, int statement) {
  return std::ranges::binary_search(group, statement);
}

Group united(const Group& left, const Group& right) {
  Group both;
  std::ranges::set_union(left, right, std::back_inserter(both));
  return both;
}

std::vector<Edge> edges_within(const std::vector<Edge>& edges, const Group& group, int depth) {
  std::vector<Edge> inside;
  for (const Edge& edge : edges) {
    if (!contains(group, edge.from) || !contains(group, edge.to)) continue;
    const isl::map pairs = poly::equate_prefix(edge.pairs, depth);
    if (!pairs.is_empty()) inside.push_back({edge.from, edge.to, pairs});
  }
  return inside;
}

std::vector<Edge> edges_and_ties(const Scop& scop, const std::vector<Edge>& edges,
                                 const Group& group, int depth) {
  std::vector<Edge> found = edges_within(edges, group, depth);
  for (const auto& [variable, users] : users_by_variable(scop, group)) {
    const int private_depth = scop.variables[variable].private_depth;
    if (private_depth <= depth) continue;
    for (const int from : users)
      for (const int to : users) {
        const isl::map all = isl::manage(isl_map_from_domain_and_range(
            scop.statements[from].domain.copy(), scop.statements[to].domain.copy()));
        found.push_back({from, to, poly::equate_prefix(all, private_depth)});
      }
  }
  return found;
}

std::vector<Group> connected_components(const Group& group, const std::vector<Edge>& edges) {
  return peel(group, reachability(group, edges, true));
}

std::vector<Group> ordered_cycles(const Group& group, const std::vector<Edge>& edges) {
  return peel(group, reachability(group, edges, false));
}

bool is_parallel(const std::vector<Edge>& edges, int level) {
  return std::ranges::all_of(
      edges, [&](const Edge& edge) { return poly::differing_at(edge.pairs, level).is_empty(); });
}

}  // namespace toroid
