#pragma once

#include "frontend/sites.h"
#include "frontend/texts.h"

namespace toroid::frontend {

/// Gives `file` the marked regions, and with `finds_loops` the main file's other loops, each read
/// in every instantiation; and the data scopes around them. Reports an error for pragmas that do
/// not enclose whole statements.
void read_regions(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas,
                  bool finds_loops, SourceFile& file);

}  // namespace toroid::frontend
