#pragma once

#include "mapping/owners.h"

namespace toroid {

/// The user's layouts with toroid's order of the loops, and with the order of the text.
constexpr std::string_view kOwnerStrategy = "owner";
constexpr std::string_view kAsWrittenStrategy = "as-written";

/// Follows `layouts` by the owner-computes rule. Throws Refusal.
///
/// An array with a layout starts at its owners, and other ranks get its values from them. Each
/// value travels in the outermost loop that its dependence allows, with all others for that rank.
/// As written, a loop that such a value crosses stays sequential. With `restructures`, it is first
/// split around the dependence, or made a pipeline:
///
///   for (j) for (i) { A[i][j] = ...; B[i][j] = A[i][j]; }     A by columns, B by rows
///
/// sends a message for each element as written, and one for each pair of ranks once it is split.
Mapping follow_layouts(const Scop& scop, const Dependences& dependences,
                       const std::vector<ArrayLayout>& layouts, bool restructures);

}  // namespace toroid
