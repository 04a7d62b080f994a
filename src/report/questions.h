#pragma once

#include <map>
#include <optional>

#include "commands/stats_file.h"
#include "cost/model.h"

namespace toroid {

/// The run that the reports imagine, and which of them the user wants.
struct Questions {
  /// By name. The others take typical values.
  std::map<std::string, long> sizes;
  std::optional<int> ranks;
  std::optional<plan::Grid> grid;
  /// Its speeds and threads.
  cost::Machine machine;
  /// A real run, for the page to compare with.
  std::vector<MeasuredRegion> measured;
  bool wants_what_if = false;
  bool wants_page = false;

  [[nodiscard]] bool any() const { return wants_what_if || wants_page; }
  [[nodiscard]] int rank_count() const { return ranks.value_or(4); }
};

}  // namespace toroid
