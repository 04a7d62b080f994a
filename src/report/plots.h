#pragma once

// Planes of iterations and of elements, with the ranks of each point, for the page to colour.

#include <llvm/Support/JSON.h>

#include "report/survey.h"

namespace toroid {

/// Two loops of the heaviest statement of each phase, with the dependences into each point.
llvm::json::Array plot_iterations(const Survey& survey, const Mapping& mapping,
                                  const plan::Folding& folding, const Sizes& sizes);

/// The last two dimensions of each of the user's arrays: who writes an element last, or else who
/// gets it on entry.
llvm::json::Array plot_arrays(const plan::Folding& folding, const Sizes& sizes);

}  // namespace toroid
