#pragma once

#include "analysis/dependences.h"

namespace toroid {

/// The dependences among `group` within one iteration of the `depth` loops that it shares.
std::vector<Edge> edges_within(const std::vector<Edge>& edges, const Group& group, int depth);

/// The same, with edges both ways between all instances that share a copy of a variable which is
/// private to more than `depth` loops. They keep such a copy's whole life on one thread, so it
/// needs no transfers.
std::vector<Edge> edges_and_ties(const Scop& scop, const std::vector<Edge>& edges,
                                 const Group& group, int depth);

/// The parts of `group` that no edge joins, by their first statement.
std::vector<Group> connected_components(const Group& group, const std::vector<Edge>& edges);

/// The strongly connected components, in an order that keeps every edge and otherwise the text's.
std::vector<Group> ordered_cycles(const Group& group, const std::vector<Edge>& edges);

/// Whether no edge joins different iterations of loop `level`, which all its statements share.
bool is_parallel(const std::vector<Edge>& edges, int level);

bool contains(const Group& group, int statement);
Group united(const Group& left, const Group& right);

}  // namespace toroid
