#pragma once

#include <optional>

#include "plan/grid.h"

namespace toroid::plan {

/// The most ranks that a question about an imagined job may have.
constexpr int kMaxRanks = 65'536;

/// Reads "2x3" or "2x3x4". Throws std::invalid_argument, with a message that starts with `source`,
/// unless it is a grid of `ranks`, or without them of at most kMaxRanks.
Grid parse_grid(const std::string& text, const std::string& source, std::optional<int> ranks);

}  // namespace toroid::plan
