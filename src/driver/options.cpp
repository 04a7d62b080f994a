#include "driver/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

#include "mapping/candidates.h"

namespace toroid {
namespace {

/// Takes "(ARGUMENT)" or "=ARGUMENT" off the front of `rest`. The second form ends at a space, or
/// at a comma for the name of a strategy.
llvm::StringRef take_argument(llvm::StringRef clause, llvm::StringRef& rest) {
  rest = rest.ltrim(" =");
  if (!rest.starts_with("(")) {
    const llvm::StringRef word =
        rest.take_front(rest.find_first_of(clause == "strategy" ? " ," : " "));
    rest = rest.drop_front(word.size());
    return word;
  }
  int depth = 0;
  const llvm::StringRef inside = rest.take_while([&](char letter) {
    depth += letter == '(' ? 1 : (letter == ')' ? -1 : 0);
    return depth > 0;
  });
  if (depth > 0) throw std::invalid_argument("the clause '" + clause.str() + "' lacks its ')'");
  rest = rest.drop_front(inside.size() + 1);
  return inside.drop_front().trim();
}

}  // namespace

std::string strategy_names() {
  return llvm::join(std::vector<std::string>(kStrategies.begin(), kStrategies.end()), ", ");
}

void check_strategy(llvm::StringRef name) {
  if (!llvm::is_contained(kStrategies, std::string_view(name)))
    throw std::invalid_argument("unknown strategy '" + name.str() + "'; the strategies are " +
                                strategy_names());
}

void apply_clauses(Options& options, llvm::StringRef clauses) {
  while (!(clauses = clauses.ltrim(" ,()-")).empty()) {
    const llvm::StringRef name = clauses.take_front(clauses.find_first_of(" ,=()", 1));
    clauses = clauses.drop_front(name.size());
    if (name == "strategy") {
      options.strategy = take_argument(name, clauses);
      check_strategy(options.strategy);
    } else if (name == "layout") {
      options.steering.layouts.push_back(parse_layout(take_argument(name, clauses)));
    } else if (name == "mapping") {
      options.transform = parse_transform(take_argument(name, clauses));
    } else if (name == "projection") {
      options.steering.projection = parse_projection(take_argument(name, clauses));
    } else if (name == "fold") {
      options.steering.fold = parse_fold(take_argument(name, clauses));
    } else if (name == "reassociate") {
      options.reassociate = true;
    } else if (name == "strict") {
      options.strict = true;
    } else if (name == "explain") {
      options.explain = true;
    } else {
      throw std::invalid_argument(
          "unknown clause '" + name.str() +
          "'; the clauses are strategy(NAME), layout(ARRAY: DIMENSIONS), "
          "mapping(MATRIX), projection(X, Y, Z), fold(HOW), reassociate, strict and explain");
    }
  }
}

}  // namespace toroid
