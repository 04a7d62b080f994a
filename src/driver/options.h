#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

#include "mapping/steering.h"
#include "report/questions.h"

namespace toroid {

/// What the command line sets for all regions, and `#pragma toroid` for one.
struct Options {
  /// Empty to let the cost model choose.
  std::string strategy;
  bool reassociate = false;
  bool strict = false;
  bool explain = false;
  /// --auto: loops without pragmas are regions too.
  bool finds_loops = false;
  /// --library: each function with a region also becomes a collective routine.
  bool is_library = false;
  /// The T of the one modular mapping to use; empty to search for one.
  poly::Matrix transform;
  Steering steering;
  Questions questions;
  /// False if only the reports are wanted, which is quicker.
  bool needs_code = true;

  [[nodiscard]] bool wants_reports() const { return explain || questions.any(); }
};

/// "partition, exchange, ..."
std::string strategy_names();

/// Throws std::invalid_argument, naming the valid ones, unless `name` is a strategy.
void check_strategy(llvm::StringRef name);

/// Applies the clauses of a pragma, such as "strategy(owner) layout(A: block, whole)". Each may
/// also be spelt as its option is. Throws std::invalid_argument.
void apply_clauses(Options& options, llvm::StringRef clauses);

}  // namespace toroid
