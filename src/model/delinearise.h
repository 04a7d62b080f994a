#pragma once

#include "model/program.h"

namespace toroid {

/// Splits each flattened subscript into one subscript for each of its strides.
///
///   a[(h * rows + i) * cols + j]   =>   a[h][i][j], with strides rows * cols, cols and 1
///
/// The address is the same. That different subscripts mean different elements is not assumed here:
/// the runtime checks it from the strides, for each array that is written.
void delinearise(Program& program);

}  // namespace toroid
