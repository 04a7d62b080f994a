#pragma once

#include <llvm/Support/JSON.h>

#include "report/survey.h"

namespace toroid {

/// What one statement reads of one array from other ranks, at one loop level.
struct Movement {
  struct Route {
    int from = 0;
    int to = 0;
    double messages = 0;
    /// Around all of them.
    std::string sections;
  };

  std::string statement;
  int line = 0;
  std::string array;
  /// The number of loops around the messages, and that in words.
  int level = 0;
  std::string when;
  double messages = 0;
  double bytes = 0;
  /// Of all messages one after another, wherever they are sent.
  double seconds = 0;
  /// Otherwise the totals are estimates, and the routes a sample.
  bool is_exact = true;
  std::vector<Route> routes;
};

/// For a candidate that follows the user's layouts; nothing for any other. Each statement counts as
/// if it were alone, though several may share a message.
std::optional<std::vector<Movement>> find_movements(const Survey& survey,
                                                    const cost::Choice& choice, const Sizes& sizes,
                                                    const cost::Machine& machine);

void print_movements(llvm::raw_ostream& out, const std::vector<Movement>& movements);

llvm::json::Value toJSON(const Movement& movement);

}  // namespace toroid
