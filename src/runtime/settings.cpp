#include "runtime/settings.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "plan/words.h"

namespace toroid::runtime {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

plan::Grid parse_grid(const std::string& text, int ranks) {
  const std::string setting = "TOROID_GRID='" + text + "'";
  const std::vector<std::string_view> sides = plan::split(text, "xX");
  if (sides.empty() || sides.size() > plan::kGridDimensions ||
      text.find_first_not_of("0123456789xX") != std::string::npos || text.size() > 16)
    throw std::invalid_argument(
        setting + " is not of the form ROWSxCOLUMNS, such as 2x3, or ROWSxCOLUMNSxLAYERS");
  std::array<long, plan::kGridDimensions> counts{1, 1, 1};
  std::ranges::transform(sides, counts.begin(), plan::to_number);
  const auto [rows, columns, layers] = counts;
  if (rows * columns * layers != ranks)
    throw std::invalid_argument(setting + " needs " + std::to_string(rows * columns * layers) +
                                " ranks, but the job has " + std::to_string(ranks));
  return {static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(layers)};
}

std::optional<long> number_in(const char* name) {
  const std::string text = variable(name);
  if (text.empty()) return {};
  if (text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
    throw std::invalid_argument(name + ("='" + text + "' is not a number"));
  return plan::to_number(text);
}

}  // namespace

Settings read_settings(int ranks) {
  Settings settings;
  const std::string policy = variable("TOROID_DISTRIBUTE");
  if (policy == "always")
    settings.policy = cost::Policy::Always;
  else if (policy == "never")
    settings.policy = cost::Policy::Never;
  else if (policy != "auto" && !policy.empty())
    throw std::invalid_argument("TOROID_DISTRIBUTE='" + policy +
                                "' is not one of auto, always and never");
  if (const std::string grid = variable("TOROID_GRID"); !grid.empty())
    settings.wishes.grid = parse_grid(grid, ranks);
  settings.wishes.cyclic = number_in("TOROID_CYCLIC");
  settings.wishes.memory_bytes = number_in("TOROID_MEMORY");
  settings.plan = number_in("TOROID_PLAN");
  // The program may change its directory before it ends.
  if (const std::string path = variable("TOROID_STATS"); !path.empty())
    settings.stats_path = std::filesystem::absolute(path);
  return settings;
}

}  // namespace toroid::runtime
