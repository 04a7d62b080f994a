#pragma once

#include "frontend/sites.h"

namespace toroid::frontend {

/// Marked statements that can become one block.
struct Piece {
  clang::SourceRange range;
  Sites sites;
};

/// Cuts marked statements at each declaration that must stay in the function's own scope: those in
/// front, apart from scratch arrays, and those that later code may mention. There is at least one
/// piece if there are sites.
///
///   for (i ...) a[i] = 1; double s = 0; for (i ...) s += a[i];   and s is used afterwards
///   =>  two pieces, with the declaration of s between them
std::vector<Piece> cut_at_declarations(const clang::SourceManager& sources, const Sites& sites);

}  // namespace toroid::frontend
