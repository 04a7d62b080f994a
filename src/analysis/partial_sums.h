#pragma once

#include "model/scop.h"

namespace toroid {

/// Frees loop `level` of a statement from its reductions into single values. Each iteration of the
/// loop gets an element of a new temporary array, and a new statement folds those, in order.
///
///   for (i) for (j) m = max(m, a[i][j]);
///   =>  for (i) { p[i] = -inf; for (j) p[i] = max(p[i], a[i][j]); m = max(m, p[i]); }
///
/// A reduction that must keep its order is split only where the loop is the statement's innermost,
/// so that each element holds one term. Returns whether anything changed.
bool split_reductions(Scop& scop, const std::string& statement, int level, bool reassociate);

}  // namespace toroid
