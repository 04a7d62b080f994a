#pragma once

#include "mapping/rotation.h"

namespace toroid {

/// What to prefer where a region can be cut into phases in more than one way.
struct Preferences {
  /// A pipeline over tiles, rather than a sequential loop around parallel phases.
  bool pipelines = false;
  /// Inner parallelism, rather than an outer partition with only a few pieces.
  bool wide = false;
  /// A modular mapping for each statement that has one.
  std::optional<Torus> torus;
  bool reassociate = false;
  /// Partial results for a small array, rather than parallelism across its few elements.
  bool partial_arrays = false;
  /// For these statements, a pipeline along three loops, rather than a partition along one.
  Group tiled_products;
  /// One phase for nests that do not depend on each other, where they have the same ranges.
  bool fuses = false;
};

/// Cuts the region into as few phases as give its heavy statements parallelism. A group with a
/// communication-free partition is one phase. Any other falls into its cycles of dependences, and a
/// cycle becomes a pipeline, or a sequential loop around more phases, or stays serial.
///
/// With a torus, adds variables to `scop`, and throws Refusal if no contraction can rotate.
std::vector<Phase> find_phases(Scop& scop, const Dependences& dependences,
                               const Preferences& preferences);

/// Likewise for some statements, which share no loop with the others.
std::vector<Phase> find_phases_of(Scop& scop, const Dependences& dependences, const Group& group);

}  // namespace toroid
