#pragma once

#include "model/program.h"

namespace toroid {

/// Replaces named temporaries by their values where those depend only on counters and on data that
/// the region never writes, and drops the assignments that nothing reads.
///
///   up = (i + n - 1) % n; b[i] = a[up];   =>   b[i] = a[(i + n - 1) % n];
void propagate_temporaries(Program& program);

}  // namespace toroid
