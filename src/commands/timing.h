#pragma once

// What the two benchmarks share.

#include <llvm/ADT/StringExtras.h>

#include "commands/process.h"

namespace toroid {

#ifdef __x86_64__
constexpr const char* kNativeFlags = "-O3 -march=native -mprefer-vector-width=512";
#else
constexpr const char* kNativeFlags = "-O3 -mcpu=native";
#endif

/// At white space.
inline Words split(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return {words.begin(), words.end()};
}

}  // namespace toroid
