#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/grid.h"

namespace toroid {

/// One region of a TOROID_STATS file. Times and counts are sums over its calls and ranks.
struct MeasuredRegion {
  std::string file;
  long line = 0;
  std::string strategy;
  plan::Grid grid;
  std::map<std::string, long> sizes;
  long calls = 0;
  double seconds = 0;
  double predicted_seconds = 0;
  double messages = 0;
  double bytes = 0;
  double entry_bytes = 0;
  double exit_bytes = 0;
  double compute_seconds = 0;
  /// Of the rank that computed longest.
  double most_compute_seconds = 0;
};

/// Throws std::exception, with a message for the user.
std::vector<MeasuredRegion> read_stats_file(const std::string& path);

}  // namespace toroid
