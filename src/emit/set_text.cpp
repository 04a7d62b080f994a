#include "emit/set_text.h"

#include <isl/mat.h>

#include <algorithm>
#include <set>
#include <utility>

#include "emit/code.h"

namespace toroid {
namespace {

/// The same points, with the existential variables as extra leading dimensions.
isl::basic_set with_locals_first(const isl::basic_set& piece) {
  const auto columns = [&](auto function) {
    return function(piece.get(), isl_dim_cst, isl_dim_param, isl_dim_div, isl_dim_set);
  };
  isl_space* space =
      isl_space_add_dims(isl_space_set_from_params(piece.space().params().release()), isl_dim_set,
                         piece.tuple_dim() + isl_basic_set_dim(piece.get(), isl_dim_div));
  return isl::manage(isl_basic_set_from_constraint_matrices(
      space, columns(isl_basic_set_equalities_matrix), columns(isl_basic_set_inequalities_matrix),
      isl_dim_cst, isl_dim_param, isl_dim_div, isl_dim_set));
}

/// Drops what `piece` says about `count` dimensions, over the rationals.
isl::basic_set shadow(const isl::basic_set& piece, int first, int count) {
  return isl::manage(
      isl_basic_set_remove_divs(isl_basic_set_eliminate(piece.copy(), isl_dim_set, first, count)));
}

std::string linear_text(const poly::Row& row, const std::vector<std::string>& names) {
  std::string text;
  const auto add = [&](std::int64_t factor, const std::string& name) {
    if (factor == 0) return;
    text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
    const std::string size = std::to_string(std::abs(factor));
    text += name.empty() ? size : (size == "1" ? name : size + "*" + name);
  };
  for (std::size_t at = 1; at < row.size(); ++at) add(row[at], names[at]);
  add(row[0], "");
  return text.empty() ? "0" : text;
}

class Constraints {
 public:
  explicit Constraints(std::vector<std::string> names) : names_(std::move(names)) {}

  void add_all(const isl::basic_set& piece) {
    for (const poly::Row& row : poly::equalities(piece)) add(row, true);
    for (const poly::Row& row : poly::inequalities(piece)) add(row, false);
  }

  [[nodiscard]] bool bounds(std::size_t column) const {
    return sides_.contains({column, true}) && sides_.contains({column, false});
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::string> parts;
    parts.reserve(lines_.size());
    for (const auto& [column, line] : lines_) parts.push_back(line);
    return join(parts);
  }

 private:
  /// Writes the constraint as a bound on its last variable.
  void add(const poly::Row& row, bool is_equality) {
    const std::size_t last = row.size() - 1 - poly::pivot_of({row.rbegin(), row.rend()});
    if (poly::is_zero(row)) return;
    const bool is_lower = row[last] > 0;
    poly::Row subject(row.size());
    subject[last] = std::abs(row[last]);
    const poly::Row rest = poly::combine(subject, 1, row, is_lower ? -1 : 1);
    lines_.emplace(last, linear_text(subject, names_) +
                             (is_equality ? " = " : (is_lower ? " >= " : " <= ")) +
                             linear_text(rest, names_));
    sides_.emplace(last, is_lower);
    if (is_equality) sides_.emplace(last, !is_lower);
  }

  std::vector<std::string> names_;
  std::set<std::pair<std::size_t, std::string>> lines_;
  std::set<std::pair<std::size_t, bool>> sides_;
};

std::string piece_text(const isl::basic_set& original) {
  const isl::basic_set piece = with_locals_first(original);
  const int count = static_cast<int>(piece.tuple_dim());
  const int hidden = count - static_cast<int>(original.tuple_dim());
  std::vector<std::string> names = poly::parameter_names(piece);
  names.insert(names.begin(), "");
  std::vector<std::string> locals;
  std::vector<std::string> coordinates;
  for (int at = 0; at < count; ++at) {
    names.push_back(at < hidden ? "e" + std::to_string(at) : "x" + std::to_string(at - hidden));
    (at < hidden ? locals : coordinates).push_back(names.back());
  }

  Constraints constraints(names);
  constraints.add_all(piece);
  isl::basic_set leading = piece;
  for (int at = count - 1; at >= 0; --at) {
    if (at >= hidden) constraints.add_all(shadow(leading, 0, at));
    leading = shadow(leading, at, 1);
    if (at > 0) constraints.add_all(leading);
    if (!constraints.bounds(names.size() - count + at))
      throw std::runtime_error("a set of elements has no bounds");
  }
  return "[" + join(coordinates) + "]" + (locals.empty() ? "" : " with " + join(locals)) + " : " +
         constraints.text();
}

}  // namespace

std::vector<std::string> set_text(const isl::set& set, Precision precision) {
  const isl::set points = isl::manage(
      isl_set_is_params(set.get()) == isl_bool_true ? isl_set_from_params(set.copy()) : set.copy());
  const isl::set simple =
      isl::manage((precision == Precision::Exact ? isl_set_compute_divs
                                                 : isl_set_remove_divs)(points.copy()))
          .coalesce();
  std::vector<std::string> lines;
  for (const isl::basic_set& piece : poly::pieces(simple))
    if (!piece.is_empty())
      lines.push_back(piece_text(isl::manage(isl_basic_set_remove_redundancies(piece.copy()))));
  return lines;
}

}  // namespace toroid
