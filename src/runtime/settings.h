#pragma once

#include <string>

#include "cost/choices.h"

namespace toroid::runtime {

/// The TOROID_* environment variables.
struct Settings {
  cost::Policy policy = cost::Policy::Auto;
  cost::Wishes wishes;
  std::string stats_path;
  /// Of the machine file; empty for the default speeds.
  std::string machine_path;
  /// For tests and benchmarks: take the plan at this place in the cost model's ranking.
  std::optional<long> plan;
};

/// Throws std::invalid_argument, with a message for the user, on a value that is not allowed.
Settings read_settings(int ranks);

}  // namespace toroid::runtime
