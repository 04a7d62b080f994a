#pragma once

#include "model/scop.h"

namespace toroid {

struct Quadrants {
  Scop scop;
  /// The statements that do the work of each quadrant.
  Group updates;
};

/// In Floyd-Warshall and Gauss-Jordan, step k updates a whole matrix from its row and column k.
/// Values then flow both up and down the matrix, so no tile can span several steps. This splits
/// the inner loops at the pivot, and lets the parts behind it read a saved pivot row or column:
///
///   for (k) for (i) for (j) d[i][j] = f(d[i][j], d[i][k], d[k][j]);
///   =>  for (k) { row[k][*] = d[k][*];
///                 for (i < k)  { column[i][k] = d[i][k]; for (j < k) ...; for (j >= k) ...; }
///                 for (i >= k) { column[i][k] = d[i][k]; for (j < k) ...; for (j >= k) ...; } }
///
/// Each quadrant then has only forward dependences, as LU has, and none leads back to a quadrant
/// that is further from the start. No operation changes. Nothing if `scop` has no such loop.
std::optional<Quadrants> split_into_quadrants(const Scop& scop);

}  // namespace toroid
