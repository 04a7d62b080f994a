#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// Solves for the communication-free affine partition of maximal rank: one map p = C i + c for
/// each statement, such that both ends of every edge get the same p (Lim and Lam).
///
/// The first `depth` counters count as constants. Each axis varies in at least one statement, and
/// the axes are independent. They start with those of the heaviest statement, in the order of the
/// subscripts that it writes, so that neighbouring phases tend to agree on who owns an array.
///
///   A[i][j] += B[i-1][j]; B[i][j] *= A[i][j-1];   =>   S1: i - j,  S2: i - j + 1
Coordinates find_partition(const Scop& scop, const Group& group, const std::vector<Edge>& edges,
                           int depth);

/// The number of independent axes that vary over the instances of `statement`.
int partition_rank(const Scop& scop, int statement, const std::vector<isl::aff>& axes, int depth);

/// A loop with no more iterations than this cannot keep many ranks busy.
constexpr double kFewIterations = 4;
/// Loops up to this length, as over the directions of a lattice, are worth unrolling and come
/// after long ones as axes.
constexpr int kShortLoop = 16;

}  // namespace toroid
