#include "report/units.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

#include "emit/code.h"
#include "mapping/restructure.h"

namespace toroid {
namespace {

/// Each of `units` is a thousand times the one before.
std::string scaled(double value, std::span<const char* const> units) {
  for (; value >= 999.5 && units.size() > 1; value /= 1000) units = units.subspan(1);
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format(value < 999.5 ? "%.3g %s" : "%.0f %s", value,
                                                 units.front());
  return text;
}

}  // namespace

std::string duration_text(double seconds) {
  return std::isfinite(seconds) ? scaled(seconds * 1e6, std::array{"us", "ms", "s"})
                                : "too much memory";
}

std::string bytes_text(double bytes) {
  return scaled(bytes, std::array{"B", "kB", "MB", "GB", "TB", "PB"});
}

std::string counted(double count, const std::string& noun) {
  return llvm::formatv("{0:F0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string array_name(const plan::Plan& plan, int array) {
  const plan::Array& whole = plan.arrays[plan.arrays[array].piece_of.value_or(array)];
  return whole.temporary ? llvm::StringRef(whole.name).split(kCopySuffix).first.str() : whole.name;
}

std::string sections_text(const plan::Plan& plan, const std::map<int, plan::Box>& sections) {
  std::vector<std::string> parts;
  for (const auto& [array, box] : sections) {
    std::string& part = parts.emplace_back(array_name(plan, array));
    for (const plan::Range& side : std::span(box.sides).first(plan.arrays[array].rank()))
      part += "[" + std::to_string(side.lo) +
              (side.size() > 1 ? ":" + std::to_string(side.hi) : "") + "]";
  }
  return join(parts);
}

}  // namespace toroid
