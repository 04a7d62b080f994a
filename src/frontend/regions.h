#pragma once

#include "frontend/sites.h"
#include "frontend/texts.h"

namespace toroid::frontend {

/// The marked regions, and with `finds_loops` the main file's other loops, each read in every
/// instantiation. Reports an error for pragmas that do not enclose whole statements.
std::vector<Region> read_regions(clang::ASTContext& context, const TextLog& texts,
                                 const std::vector<Marks>& marks, bool finds_loops);

}  // namespace toroid::frontend
