#pragma once

#include <map>

#include "plan/folding.h"

namespace toroid::cost {

/// Where the arguments lie before and after a call, by their position. The axes are subscripts.
using Layouts = std::map<int, plan::Placement>;

/// Places all phases together so that the arrays move least: a parallel phase may follow the layout
/// of an array, and a modular one takes the best of its turns, with the ranks relabelled if that
/// helps. The choice is the best one if each array that is written has one later user, as in a
/// chain of products.
///
/// Returns how often an array still changes its layout.
int fit_layouts(plan::Folding& folding, const plan::Symbols& sizes, const Layouts& layouts);

/// All ranks of a small grid, and of a large one some that lie on no line.
std::vector<int> spread_ranks(plan::Grid grid);

}  // namespace toroid::cost
