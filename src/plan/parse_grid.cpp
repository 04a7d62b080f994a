#include "plan/parse_grid.h"

#include <algorithm>

#include "plan/words.h"

namespace toroid::plan {

Grid parse_grid(const std::string& text, const std::string& source, std::optional<int> ranks) {
  const std::string setting = source + "='" + text + "'";
  const std::vector<std::string_view> sides = split(text, "xX");
  if (sides.empty() || sides.size() > kGridDimensions ||
      text.find_first_not_of("0123456789xX") != std::string::npos || text.size() > 16)
    throw std::invalid_argument(
        setting + " is not of the form ROWSxCOLUMNS, such as 2x3, or ROWSxCOLUMNSxLAYERS");
  std::array<long, kGridDimensions> counts{1, 1, 1};
  std::ranges::transform(sides, counts.begin(), to_number);
  const auto [rows, columns, layers] = counts;
  const long size = rows * columns * layers;
  if (!ranks && (size < 1 || size > kMaxRanks))
    throw std::invalid_argument(setting + " needs " + std::to_string(size) +
                                " ranks, but there may be 1 to " + std::to_string(kMaxRanks));
  if (ranks && size != *ranks)
    throw std::invalid_argument(setting + " needs " + std::to_string(size) +
                                " ranks, but the job has " + std::to_string(*ranks));
  return {static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(layers)};
}

}  // namespace toroid::plan
