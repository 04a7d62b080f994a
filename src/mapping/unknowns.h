#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// Numbers the coefficients of one affine function for each statement of a group:
/// p = sum(counter coefficients) + sum(parameter coefficients) + constant.
class Unknowns {
 public:
  /// With `by_nest`, statements that are in the same loops share one function.
  Unknowns(const Scop& scop, const Group& group, bool by_nest = false);

  [[nodiscard]] std::size_t functions() const { return functions_; }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t of_constant(int statement) const { return first_.at(statement); }
  [[nodiscard]] std::size_t of_parameter(int statement, std::size_t parameter) const {
    return of_constant(statement) + 1 + parameter;
  }
  [[nodiscard]] std::size_t of_counter(int statement, int level) const {
    return of_parameter(statement, scop_->parameters.size()) + level;
  }

  /// The pieces of `set`, without existential variables, over all of the region's parameters in
  /// order.
  [[nodiscard]] std::vector<isl::basic_set> aligned_pieces(const isl::set& set) const;

  /// The linear form, over the unknowns, of p(to) - p(from) at `point` = (1, parameters, from, to).
  [[nodiscard]] poly::Row difference_at(const Edge& edge, const poly::Row& point) const;

  /// The function of `statement` in `solution`.
  [[nodiscard]] isl::aff function(const poly::Row& solution, int statement) const;

 private:
  const Scop* scop_;
  std::map<int, std::size_t> first_;
  std::size_t count_ = 0;
  std::size_t functions_ = 0;
};

}  // namespace toroid
