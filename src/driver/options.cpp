#include "driver/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

#include "mapping/candidates.h"

namespace toroid {

std::string strategy_names() {
  return llvm::join(std::vector<std::string>(kStrategies.begin(), kStrategies.end()), ", ");
}

void check_strategy(llvm::StringRef name) {
  if (!llvm::is_contained(kStrategies, std::string_view(name)))
    throw std::invalid_argument("unknown strategy '" + name.str() + "'; the strategies are " +
                                strategy_names());
}

void apply_clauses(Options& options, llvm::StringRef clauses) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(clauses, words, " ,=()");
  for (std::size_t at = 0; at < words.size(); ++at) {
    const llvm::StringRef word = words[at].ltrim('-');
    if (word == "strategy") {
      options.strategy = ++at < words.size() ? words[at].str() : "";
      check_strategy(options.strategy);
    } else if (word == "reassociate") {
      options.reassociate = true;
    } else if (word == "strict") {
      options.strict = true;
    } else if (word == "explain") {
      options.explain = true;
    } else {
      throw std::invalid_argument(
          "unknown clause '" + word.str() +
          "'; the clauses are strategy(NAME), reassociate, strict and explain");
    }
  }
}

}  // namespace toroid
