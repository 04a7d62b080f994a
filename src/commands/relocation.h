#pragma once

#include <set>

#include "commands/process.h"

namespace toroid {

/// A file that a compiler can take in place of a source.
struct Relocation {
  /// It has the source's name, so the compiler's outputs keep theirs.
  std::string path;
  /// They keep the temporary folder out of `__FILE__` and the debugging information.
  Words flags;
};

/// Prepares a place under `folder` for the translation of `source`.
///
/// Its quoted includes must find the headers beside the source. -iquote would offer those to every
/// other header too, ahead of -I. So each of `quoted_includes` that the source would find by itself
/// gets a header in the new place that forwards to it. `flags` are the user's.
Relocation relocate(const std::string& source, const std::set<std::string>& quoted_includes,
                    const Words& flags, const std::string& folder);

}  // namespace toroid
