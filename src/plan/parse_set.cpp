#include <algorithm>
#include <map>

#include "plan/set.h"
#include "plan/words.h"

namespace toroid::plan {
namespace {

/// Coordinates come after all symbols, so that the last term of a form is its last coordinate.
constexpr int kFirstCoordinate = 1000;
constexpr int kConstant = -1;

using Form = std::map<int, long>;

int position_of(std::string_view name, const Piece& piece,
                const std::vector<std::string>& size_names) {
  if (const auto size = std::ranges::find(size_names, name); size != size_names.end())
    return static_cast<int>(size - size_names.begin());
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const std::string_view family = name.substr(0, digits);
  const int number = static_cast<int>(to_number(name.substr(digits)));
  const int coordinate = number + (family == "x" ? piece.hidden : 0);
  if ((family == "x" || family == "e") && coordinate < std::ssize(piece.bounds))
    return kFirstCoordinate + coordinate;
  if (family == "t" && Symbols::kTime + number < Symbols::kBlock) return Symbols::kTime + number;
  if ((family == "lo" || family == "hi" || family == "to_lo" || family == "to_hi") && number < 3)
    return (family.starts_with("to_") ? Symbols::kToBlock : Symbols::kBlock) + 2 * number +
           (family.ends_with("hi") ? 1 : 0);
  throw std::invalid_argument("unknown symbol '" + std::string(name) + "'");
}

void add_constraint(Piece& piece, const Form& form, long sign) {
  Constraint constraint;
  for (const auto& [position, factor] : form) {
    if (position == kConstant)
      constraint.constant = sign * factor;
    else if (position < kFirstCoordinate)
      constraint.symbols.push_back({position, sign * factor});
    else if (factor != 0)
      constraint.coordinates.push_back({position - kFirstCoordinate, sign * factor});
  }
  if (constraint.coordinates.empty()) {
    piece.conditions.push_back(constraint);
    return;
  }
  const Term own = constraint.coordinates.back();
  constraint.coordinates.pop_back();
  constraint.factor = own.factor;
  piece.bounds[own.position].push_back(constraint);
}

void parse_constraint(Piece& piece, std::string_view text,
                      const std::vector<std::string>& size_names) {
  Form left_minus_right;
  std::string_view relation;
  long sign = 1;
  for (std::string_view word : split(text, " ")) {
    if (word == "<=" || word == ">=" || word == "=") {
      relation = word;
      sign = 1;
    } else if (word == "+" || word == "-") {
      sign = word == "+" ? 1 : -1;
    } else {
      long factor = relation.empty() ? sign : -sign;
      if (word.starts_with('-')) factor = -factor;
      int position = kConstant;
      for (const std::string_view part : split(word, "-*")) {
        if (part.front() >= '0' && part.front() <= '9')
          factor *= to_number(part);
        else
          position = position_of(part, piece, size_names);
      }
      left_minus_right[position] += factor;
    }
  }
  if (relation.empty())
    throw std::invalid_argument("'" + std::string(text) + "' is not a constraint");
  if (relation != "<=") add_constraint(piece, left_minus_right, 1);
  if (relation != ">=") add_constraint(piece, left_minus_right, -1);
}

}  // namespace

Piece parse_piece(std::string_view text, const std::vector<std::string>& size_names) {
  const std::size_t colon = text.find(':');
  const std::string_view head = text.substr(0, colon);
  Piece piece;
  piece.hidden = static_cast<int>(std::ranges::count(head, 'e'));
  piece.bounds.resize(piece.hidden + std::ranges::count(head, 'x'));
  if (colon == std::string_view::npos || piece.bounds.size() >= kMaxCoordinates)
    throw std::invalid_argument("'" + std::string(text) + "' is not a set");
  for (const std::string_view constraint : split(text.substr(colon + 1), ","))
    if (constraint != " ") parse_constraint(piece, constraint, size_names);
  return piece;
}

}  // namespace toroid::plan
