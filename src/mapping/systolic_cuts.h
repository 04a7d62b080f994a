#pragma once

// The five ways to cut a systolic array into processes, each as a Mapping.

#include <array>

#include "mapping/mapping.h"
#include "mapping/steering.h"
#include "mapping/systolic.h"

namespace toroid {

enum class ArrayCut : std::uint8_t {
  Diagonal,     ///< Strips along x = y: a two-way chain.
  Orthogonal,   ///< Strips of rows: a chain.
  Rectangular,  ///< Rectangles: a mesh, or a hexagonal network.
  Temporal,     ///< Independent tasks, handed out on demand: a farm.
  Sequential,   ///< One process.
};

/// In the order of ArrayCut.
inline constexpr std::array<std::string_view, 5> kCutNames{"diagonal", "orthogonal", "rectangular",
                                                           "temporal", "sequential"};

constexpr std::string_view name_of(ArrayCut cut) {
  return kCutNames.at(static_cast<std::size_t>(cut));
}

/// The strategy that offers the runtime every legal cut.
constexpr std::string_view kSystolicStrategy = "systolic";

/// For each dimension of the grid, the function of a cell that `cut` folds onto it. None for the
/// cuts that leave the plane whole.
poly::Matrix axes_of(ArrayCut cut);

/// Maps the region by one cut of the array that `steering` selects. Throws Refusal.
///
/// Broadcast operands enter at the array's edge and really pass from cell to cell. Where data
/// crosses the cuts in one direction only, the pieces form a pipeline and each runs many ticks
/// between messages. Otherwise all pieces go through the ticks in lockstep. Statements that set the
/// recurrence's first values run in the cells that read them, and the rest before or afterwards.
Mapping cut_array(const Scop& scop, const Dependences& dependences, ArrayCut cut,
                  const Steering& steering);

}  // namespace toroid
