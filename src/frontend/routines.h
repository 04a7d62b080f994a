#pragma once

#include "frontend/sites.h"
#include "frontend/texts.h"

namespace toroid::frontend {

/// The function around `site`, or why it cannot become a library routine. `marks` are all the
/// file's.
std::variant<Refusal, Routine> read_routine(const clang::ASTContext& context, const TextLog& texts,
                                            const std::vector<Marks>& marks, const Site& site);

}  // namespace toroid::frontend
