#include "mapping/steering.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <stdexcept>

#include "model/names.h"

namespace toroid {
namespace {

constexpr long kMaxGridDimensions = 3;
constexpr long kMaxCyclicSize = 1L << 30;

std::vector<llvm::StringRef> items_of(llvm::StringRef list) {
  std::vector<llvm::StringRef> items;
  for (const llvm::StringRef item : llvm::split(list, ',')) items.push_back(item.trim());
  return items;
}

Spread parse_spread(llvm::StringRef text) {
  if (text == "block") return {Spread::Kind::Block};
  if (text == "cyclic") return {Spread::Kind::Cyclic};
  if (text == "whole" || text == "*") return {Spread::Kind::Whole};
  if (text == "replicated") return {Spread::Kind::Replicated};

  auto [name, size] = text.split('(');
  if (name.trim() != "cyclic" && name.trim() != "block-cyclic")
    throw std::invalid_argument("unknown layout '" + text.str() +
                                "'; a dimension is block, cyclic, block-cyclic(SIZE), whole or "
                                "replicated");
  Spread spread{Spread::Kind::Cyclic};
  if (!size.consume_back(")") || size.trim().getAsInteger(10, spread.size) || spread.size < 1 ||
      spread.size > kMaxCyclicSize)
    throw std::invalid_argument("'" + text.str() + "' needs a block size from 1 to " +
                                std::to_string(kMaxCyclicSize) + ", as in " + name.trim().str() +
                                "(4)");
  return spread;
}

}  // namespace

ArrayLayout parse_layout(llvm::StringRef text) {
  const auto [array, dimensions] = text.rsplit(':');
  if (array.trim().empty() || dimensions.trim().empty())
    throw std::invalid_argument("the layout '" + text.str() +
                                "' is not of the form ARRAY:DIMENSIONS, such as A:block,whole");
  ArrayLayout layout{array.trim().str(), {}};
  for (const llvm::StringRef item : items_of(dimensions))
    layout.dimensions.push_back(parse_spread(item));
  const long spread = std::ssize(layout.dimensions) -
                      std::ranges::count(layout.dimensions, Spread::Kind::Whole, &Spread::kind);
  if (spread > kMaxGridDimensions)
    throw std::invalid_argument("the layout of '" + layout.array + "' needs a grid of " +
                                std::to_string(spread) + " dimensions, but a grid has at most " +
                                std::to_string(kMaxGridDimensions));
  return layout;
}

Spread parse_fold(llvm::StringRef text) {
  if (!text.trim().starts_with("block") && !text.trim().starts_with("cyclic"))
    throw std::invalid_argument("unknown folding '" + text.str() +
                                "'; the foldings are block, cyclic and block-cyclic(SIZE)");
  return parse_spread(text.trim());
}

poly::Matrix parse_transform(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> rows;
  llvm::SplitString(text.trim("[]; "), rows, ";");
  poly::Matrix matrix;
  bool is_valid = rows.size() == 2 || rows.size() == 3;
  for (const llvm::StringRef row : rows) {
    llvm::SmallVector<llvm::StringRef> entries;
    llvm::SplitString(row, entries, ", \t");
    is_valid = is_valid && entries.size() == rows.size();
    matrix.emplace_back();
    for (const llvm::StringRef entry : entries) {
      std::int16_t value = 0;
      is_valid = is_valid && !entry.getAsInteger(10, value);
      matrix.back().push_back(value);
    }
  }
  if (!is_valid)
    throw std::invalid_argument(
        "the mapping '" + text.str() +
        "' is not a square matrix of 2 or 3 rows of small integers, such as "
        "[-1 -1 1; 1 0 0; 0 1 0]");
  return matrix;
}

poly::Row parse_projection(llvm::StringRef text) {
  poly::Row direction;
  bool is_valid = true;
  for (const llvm::StringRef item : items_of(text))
    is_valid = is_valid && !item.getAsInteger(10, direction.emplace_back()) &&
               direction.back() >= -1 && direction.back() <= 1;
  if (!is_valid || direction.size() != 3 || poly::is_zero(direction))
    throw std::invalid_argument("the projection '" + text.str() +
                                "' is not a direction such as 0,0,1 or 1,1,1: three entries from "
                                "-1, 0 and 1, not all 0");
  return direction;
}

std::string to_string(const Spread& spread) {
  switch (spread.kind) {
    case Spread::Kind::Block: return "block";
    case Spread::Kind::Cyclic:
      return spread.size == 1 ? "cyclic" : "block-cyclic(" + std::to_string(spread.size) + ")";
    case Spread::Kind::Whole: return "whole";
    default: return "replicated";
  }
}

std::string to_string(const ArrayLayout& layout) {
  std::vector<std::string> parts;
  parts.reserve(layout.dimensions.size());
  for (const Spread& spread : layout.dimensions) parts.push_back(to_string(spread));
  return layout.array + ": " + llvm::join(parts, ", ");
}

std::vector<int> arrays_of(const Program& program) {
  std::set<std::int64_t> used = loaded_in(program.body);
  used.merge(assigned_in(program.body));
  std::vector<int> arrays;
  for (const std::int64_t variable : used)
    if (program.variables[variable].rank() > 0) arrays.push_back(static_cast<int>(variable));
  return arrays;
}

bool is_called(const Variable& variable, const std::string& name) {
  return variable.rank() > 0 && variable.name == unreserved_name(name);
}

void check_array_is_known(const ArrayLayout& layout, const std::vector<Variable>& arrays,
                          const std::string& scope) {
  std::set<std::string> names;
  for (const Variable& array : arrays) {
    if (is_called(array, layout.array)) return;
    names.insert(array.name);
  }
  throw std::invalid_argument(
      "the layout names '" + layout.array + "', but " + scope + " has no such array" +
      (names.empty() ? "" : "; it has " + llvm::join(names.begin(), names.end(), ", ")));
}

void check_dimensions(const ArrayLayout& layout, const Variable& variable) {
  if (!layout.is_everywhere() && std::ssize(layout.dimensions) != variable.rank())
    throw std::invalid_argument(
        "the layout of '" + layout.array + "' is for an array of dimension " +
        std::to_string(layout.dimensions.size()) + ", but '" + layout.array + "' has dimension " +
        std::to_string(variable.rank()));
}

}  // namespace toroid
