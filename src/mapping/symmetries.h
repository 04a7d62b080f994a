#pragma once

#include "analysis/dependences.h"

namespace toroid {

/// Subscripts whose indices can be put in any other order, the same for all of them, without
/// changing a bit of the result: only parallel loops run over them, and use their counters for
/// nothing else. In C[i][j] += A[i][k] * B[k][j], the rows of C and A are one, and the columns of C
/// and B another.
struct Symmetry {
  /// Of the user's arrays: each variable, with the position of its subscript.
  std::vector<std::pair<int, int>> subscripts;
  /// The ranges of those loops. The symmetry holds where each is empty or covers all indices.
  std::vector<isl::set> loops;
};

std::vector<Symmetry> find_symmetries(const Scop& scop, const Dependences& dependences);

}  // namespace toroid
