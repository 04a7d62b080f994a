#include "runtime/settings.h"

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
  if (sides.empty() || sides.size() > 2 ||
      text.find_first_not_of("0123456789xX") != std::string::npos || text.size() > 12)
    throw std::invalid_argument(setting + " is not of the form ROWSxCOLUMNS, such as 2x3");
  const long rows = plan::to_number(sides.front());
  const long columns = sides.size() == 2 ? plan::to_number(sides.back()) : 1;
  if (rows * columns != ranks)
    throw std::invalid_argument(setting + " needs " + std::to_string(rows * columns) +
                                " ranks, but the job has " + std::to_string(ranks));
  return {static_cast<int>(rows), static_cast<int>(columns)};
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
    settings.grid = parse_grid(grid, ranks);
  if (const std::string plan = variable("TOROID_PLAN"); !plan.empty()) {
    if (plan.size() > 6 || plan.find_first_not_of("0123456789") != std::string::npos)
      throw std::invalid_argument("TOROID_PLAN='" + plan + "' is not a number");
    settings.plan = plan::to_number(plan);
  }
  // The program may change its directory before it ends.
  if (const std::string path = variable("TOROID_STATS"); !path.empty())
    settings.stats_path = std::filesystem::absolute(path);
  return settings;
}

}  // namespace toroid::runtime
