#pragma once

// From a uniform recurrence to its systolic arrays, by projection.
//
//   c[i][j] += a[i][k] * b[k][j]
//
// has the dependence (0, 0, 1), and passes a along (0, 1, 0) and b along (1, 0, 0). Iteration
// (i, j, k) runs at tick i + j + k: in cell (i, j) of a mesh if (0, 0, 1) is projected out, and in
// cell (i - k, j - k) of a hexagonal array if (1, 1, 1) is.

#include "analysis/dependences.h"

namespace toroid {

/// Values of one array that pass from each iteration to the one `direction` further on.
struct Flow {
  std::string array;
  poly::Row direction;

  friend bool operator==(const Flow&, const Flow&) = default;
};

/// A read whose element stays the same along a line of iterations. Handing the value down that
/// line, in either direction, makes it a uniform dependence.
struct Broadcast {
  int statement = 0;
  int access = 0;
  Flow flow;
};

/// Statements in two or three loops, whose dependences all have constant distances.
struct Recurrence {
  Group statements;
  /// The heaviest of them.
  int lead = 0;
  /// Of all dependences between different iterations.
  poly::Matrix distances;
  std::vector<Flow> flows;
  std::vector<Broadcast> broadcasts;
};

/// Iteration x runs at tick `schedule . x`, in the cell `allocation * x` of a plane.
struct SystolicArray {
  /// Empty for two loops, whose iterations are a plane already.
  poly::Row projection;
  poly::Row schedule;
  poly::Matrix allocation;
  /// The recurrence's flows and then its broadcasts, each pointing forward in time.
  std::vector<Flow> flows;

  [[nodiscard]] poly::Row in_plane(const poly::Row& vector) const;
  /// The distinct steps from a cell to the others that it sends to.
  [[nodiscard]] poly::Matrix links() const;
  /// "mesh", "hexagonal array", ...
  [[nodiscard]] std::string shape() const;
};

/// Finds the cycle of dependences through the heaviest statement. A private variable that lives
/// across its iterations becomes an array, which changes `scop` and `dependences`. Throws Refusal.
Recurrence find_recurrence(Scop& scop, Dependences& dependences);

/// One array for each direction with entries from -1, 0 and 1, the most natural first. Each has the
/// shortest schedule under which a cell runs one iteration a tick. Throws Refusal if there is none.
std::vector<SystolicArray> derive_arrays(const Scop& scop, const Recurrence& recurrence);

/// The one of `arrays` with this projection, or the first if it is empty. Throws Refusal.
const SystolicArray& choose_array(const std::vector<SystolicArray>& arrays,
                                  const poly::Row& projection, const Location& location);

/// The differences between the ends of `pairs`, if they are a few short constants.
std::optional<poly::Matrix> constant_distances(const isl::map& pairs);

/// { x -> x + direction } among `instances`.
isl::map steps_along(const isl::set& instances, const poly::Row& direction);

}  // namespace toroid
