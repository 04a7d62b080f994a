#pragma once

// Ways to speed up an innermost loop that carries a dependence, without changing any result.

#include "analysis/reductions.h"
#include "local/boxes.h"

namespace toroid {

/// Cuts loop `level` before and after the one iteration that writes an element which all the others
/// read, as `d[i][j] = f(d[i][k])` does at j = k. Nothing unless that frees the parts of
/// dependences.
std::optional<std::vector<Instances>> split_at_pivot(const Scop& scop, const Instances& instances,
                                                     const std::vector<Edge>& edges, int level);

/// The statements of loop `level` as several loops in a row, some of which are free of dependences.
/// Nothing if there is only one loop, or the free ones have too little work.
std::optional<std::vector<Group>> split_off_recurrences(const Scop& scop, const Group& group,
                                                        const std::vector<Edge>& edges, int level);

/// For two nested loops that both carry dependences: the least s such that iterations with the same
/// `inner + s * outer` are independent. Several rows can then advance together, which hides the
/// latency of each. Nothing for integer recurrences, whose latency is short anyway.
std::optional<int> wavefront_slope(const Scop& scop, const Group& group,
                                   const std::vector<Edge>& edges, int outer);

/// The reduction along loop `level` that `statement` is, if lanes may each take a part of its
/// terms.
std::optional<Reduction> lane_reduction(const Scop& scop, const Statement& statement, int level,
                                        bool reassociate);

}  // namespace toroid
