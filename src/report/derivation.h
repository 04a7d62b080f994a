#pragma once

// A region's systolic arrays and their cuts, in words and for the page.

#include <llvm/Support/JSON.h>

#include "report/survey.h"

namespace toroid {

/// Prints the recurrence, its arrays, and the network that each cut leaves on the ranks of
/// `questions`. Prints nothing for a region that has no array.
void explain_systolic(llvm::raw_ostream& out, const Survey& survey, const Questions& questions);

/// The cells of the array that `choice` cuts, with their ranks and ticks; nothing if it cuts none.
std::optional<llvm::json::Object> systolic_picture(const Survey& survey, const cost::Choice& choice,
                                                   const Sizes& sizes);

}  // namespace toroid
