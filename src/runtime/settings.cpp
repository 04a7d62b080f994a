#include "runtime/settings.h"

#include <cstdlib>
#include <filesystem>

#include "cost/machine_file.h"
#include "plan/parse_grid.h"
#include "plan/words.h"

namespace toroid::runtime {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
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
    settings.wishes.grid = plan::parse_grid(grid, "TOROID_GRID", ranks);
  settings.wishes.cyclic = number_in("TOROID_CYCLIC");
  settings.wishes.memory_bytes = number_in("TOROID_MEMORY");
  settings.plan = number_in("TOROID_PLAN");
  settings.machine_path = variable(cost::kMachineVariable);
  // The program may change its directory before it ends.
  if (const std::string path = variable("TOROID_STATS"); !path.empty())
    settings.stats_path = std::filesystem::absolute(path);
  return settings;
}

}  // namespace toroid::runtime
