#pragma once

#include <array>
#include <string>
#include <vector>

namespace toroid {

struct BenchRow {
  std::string name;
  /// toroid's speed over the best peer's, with threads and with ranks.
  std::array<double, 2> ratios{1, 1};
};

/// An SVG picture with two bars for each row, on a logarithmic axis that starts at the peer.
std::string bench_chart(const std::vector<BenchRow>& rows, unsigned cores);

}  // namespace toroid
