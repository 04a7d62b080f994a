#pragma once

#include "local/kernel.h"

namespace toroid {

/// Strips along rows are long, to pay for the loop around the vectors. Strips across rows are
/// short: each lane is a stream of its own.
constexpr int kContiguousStrip = 128;
constexpr int kScatteredStrip = 8;

/// A strip of loop `level`, if that is parallel and vectorises better than any loop inside it.
/// `edges` are those within one run of the loop.
///
///   for (i) for (j) y[i] += a[i][j] * x[j];   =>   for (strip) for (j) for (i in strip) ...
std::optional<Strip> choose_strip(const Scop& scop, const Group& group,
                                  const std::vector<Edge>& edges, int level, bool reassociates);

/// Whether the neighbouring statements `run` should get a copy for whole strips, which keeps in
/// registers what they carry along an inner loop.
bool gains_from_fixed_width(const Scop& scop, const Group& run, const Strip& strip);

/// Vectors that are stored lane by lane are slower than scalars side by side, unless they divide.
bool gains_from_vectors(const Scop& scop, const Group& run, const Strip& strip);

/// Whether `statement` updates a contiguous row again in each iteration of loop `level`, from
/// operands that stay in the cache, and reads that row in no other way. A strip of the row can then
/// stay in registers. Requires that the loop has only the statement's innermost loop inside.
bool can_hold_sums(const Scop& scop, const Statement& statement, int level);

}  // namespace toroid
