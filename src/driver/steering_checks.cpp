#include "driver/steering_checks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "model/names.h"

namespace toroid {
namespace {

/// No array has more elements along one dimension, and counts of them stay finite.
constexpr long kLargestSize = 1L << 40;

/// The arrays of the region and its parts. Returns false if some part could not be read.
bool add_arrays(const Region& region, std::vector<Variable>& arrays) {
  bool is_complete = !region.readings.empty();
  for (const Reading& reading : region.readings) {
    const auto* program = std::get_if<Program>(&reading.program);
    is_complete = is_complete && program != nullptr;
    if (program != nullptr)
      for (const int array : arrays_of(*program)) arrays.push_back(program->variables[array]);
  }
  for (const Region& part : region.parts) add_arrays(part, arrays);
  return is_complete;
}

void check(const std::vector<ArrayLayout>& layouts, const std::vector<Variable>& arrays,
           bool is_complete, const std::string& scope) {
  for (const ArrayLayout& layout : layouts) {
    if (is_complete) check_array_is_known(layout, arrays, scope);
    for (const Variable& array : arrays)
      if (is_called(array, layout.array)) check_dimensions(layout, array);
  }
}

/// Clauses that cannot be parsed are left for the translation to report.
std::vector<ArrayLayout> layouts_in(const Clauses& clauses) {
  Options options;
  try {
    apply_clauses(options, clauses.text);
  } catch (const std::invalid_argument&) {
    return {};
  }
  return options.steering.layouts;
}

}  // namespace

void check_layouts(const SourceFile& source, const Options& options, Diagnostics& diagnostics) {
  std::vector<Variable> all;
  bool are_all_complete = true;
  for (const Region& region : source.regions) {
    std::vector<Variable> arrays;
    const bool is_complete = add_arrays(region, arrays);
    for (const Clauses& clauses : region.clauses) try {
        check(layouts_in(clauses), arrays, is_complete, "the region");
      } catch (const std::invalid_argument& problem) {
        diagnostics.report(llvm::SourceMgr::DK_Error, clauses.location, problem.what());
      }
    llvm::append_range(all, arrays);
    are_all_complete = are_all_complete && (is_complete || !region.is_marked);
  }
  if (!source.regions.empty())
    check(options.steering.layouts, all, are_all_complete, "the code in the file's regions");
}

std::pair<std::string, long> parse_size(llvm::StringRef text) {
  const auto [name, number] = text.split('=');
  long value = 0;
  if (name.trim().empty() || number.trim().getAsInteger(10, value) || value < -kLargestSize ||
      value > kLargestSize)
    throw std::invalid_argument("--size='" + text.str() +
                                "' is not of the form NAME=NUMBER, with a number up to " +
                                std::to_string(kLargestSize));
  return {name.trim().str(), value};
}

void check_sizes(const Questions& questions, const std::vector<RegionReport>& reports) {
  std::set<std::string> known;
  for (const RegionReport& report : reports) known.insert(report.sizes.begin(), report.sizes.end());
  for (const auto& [name, value] : questions.sizes)
    if (!known.contains(name) && !known.contains(unreserved_name(name)))
      throw std::invalid_argument(
          "no distributed region has a size '" + name + "'; " +
          (known.empty() ? "a size that is a macro is set with -D, after '--'"
                         : "the sizes are " + llvm::join(known.begin(), known.end(), ", ")));
}

}  // namespace toroid
