#pragma once

// What each candidate would cost at given sizes and ranks, without running it.

#include "cost/traffic.h"
#include "report/movements.h"

namespace toroid {

struct Forecast {
  cost::Choice choice;
  cost::Traffic traffic;
  /// Of one rank.
  double memory_bytes = 0;
  std::optional<std::vector<Movement>> movements;
};

struct WhatIf {
  Sizes sizes;
  int ranks = 1;
  std::optional<std::string> failed_check;
  /// What the runtime would do, which may be to use fewer ranks.
  cost::Choice choice;
  /// Each candidate on all the ranks, the fastest first.
  std::vector<Forecast> forecasts;
};

WhatIf ask_what_if(const Survey& survey, const Questions& questions);

std::string what_if_table(const Survey& survey, const WhatIf& answer);

/// docs/steering.md lists the fields. The candidates are in the order of the forecasts.
llvm::json::Object what_if_json(const Survey& survey, const WhatIf& answer);

/// The fields for `traffic`, and for the time of `estimate`.
llvm::json::Object prediction_json(const cost::Estimate& estimate, const cost::Traffic& traffic);

llvm::json::Object sizes_json(const Sizes& sizes);

}  // namespace toroid
