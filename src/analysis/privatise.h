#pragma once

#include "analysis/dataflow.h"

namespace toroid {

/// Gives each iteration its own copy of the scalars and scratch arrays that it always writes before
/// it reads them. Separate uses of one name become separate variables. Where the last value is
/// needed after the region, a new statement copies it out.
///
///   for (i ...) { t = a[i]; for (j ...) b[i][j] *= t; }
///   =>  for (i ...) { t_2 = a[i]; if (i == n - 1) t = t_2; for (j ...) b[i][j] *= t_2; }
///
/// Where that holds only for sizes that are not negative, it adds that assumption.
///
/// Ensures: Variable::live_out is also set for each variable with a value from before the region,
/// since the next run of the region may read it. Returns the flows that it found and that still
/// hold.
Dataflows privatise(Scop& scop);

/// Turns a private variable into a temporary array with one more subscript for each of its loops.
void expand(Scop& scop, int variable);

}  // namespace toroid
