#pragma once

#include "model/scop.h"

namespace toroid {

/// Frees loop `level` of a statement from its reductions into single values and into small arrays.
/// Each iteration of the loop gets a partial result in a new temporary array, and a new statement
/// folds those, in order.
///
///   for (i) for (j) m = max(m, a[i][j]);
///   =>  for (i) { p[i] = -inf; for (j) p[i] = max(p[i], a[i][j]); m = max(m, p[i]); }
///
/// For an array, the loop is first cut into chunks that are long enough to repay a copy of it.
///
///   for (i) h[x[i]]++;
///   =>  for (c) { for (b) p[c][b] = 0; for (i in chunk c) p[c][x[i]]++; for (b) h[b] += p[c][b]; }
///
/// `if (test) found = 1` counts as a reduction too. One that must keep its order is split only
/// where the loop is the statement's innermost, so that each element holds one term. Returns
/// whether anything changed.
bool split_reductions(Scop& scop, const std::string& statement, int level, bool reassociate);

/// Whether each iteration of loop `level` reduces into the same small array, as column sums do, in
/// a way that split_reductions can split.
bool reduces_into_array(const Scop& scop, int statement, int level, bool reassociate);

/// The refusal that names a write of the region through an index array, if it has one.
std::optional<Refusal> find_indexed_write(const Scop& scop);

}  // namespace toroid
