#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <set>

#include "commands/process.h"

namespace toroid {

inline constexpr std::array<llvm::StringRef, 3> kPragmas{"scop", "endscop", "toroid"};

/// What the real compiler's preprocessor reveals of a source. Most sources have no region, and it
/// can tell that sooner than the translator.
struct Prescan {
  bool has_pragmas = false;
  /// It is toroid's own output.
  bool is_translated = false;
  /// The NAME of each `#include "NAME"`, in any file, after macros are expanded.
  std::set<std::string> quoted_includes;
};

/// `text` is what a compiler prints with -E -dI. A source itself gives a rough answer.
Prescan read_prescan(llvm::StringRef text);

/// What a compiler does without any flag.
struct CompilerHabits {
  bool is_clang = false;
  /// Where it looks for headers, apart from its own. A wrapper such as mpicc adds to these.
  Words header_folders;
};

/// `log` is what a compiler prints on standard error with -E -v.
CompilerHabits read_habits(llvm::StringRef log);

/// The warning for a header with pragmas that is being precompiled.
std::string precompiled_regions(const std::string& header);

}  // namespace toroid
