#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// Finds up to `max_axes` axes along which no edge points backwards, so that boxes of them can run
/// as tiles of a pipeline. Axis m is the m-th loop inside `depth` of each heavy statement, skewed
/// by the loops around it and shifted as little as possible; the other statements fall in between.
///
///   u[i] = u[i-1] + u[i+1], under a loop t   =>   (t, t + i)
Coordinates find_band(const Scop& scop, const Group& group, const std::vector<Edge>& edges,
                      int depth, int max_axes);

}  // namespace toroid
