#pragma once

#include "model/scop.h"

namespace toroid {

/// An assignment `x = x (+) term`, where the term does not read x.
struct Reduction {
  enum class Kind : std::uint8_t { Sum, Product, BitAnd, BitOr, BitXor, And, Or, Minimum, Maximum };
  Kind kind = Kind::Sum;
  ExprPtr term;
  /// Partial results over runs of consecutive terms give the same bits.
  bool can_regroup = false;
  /// So does any order of the terms.
  bool can_reorder = false;
  /// It is a call of fmin or fmax.
  bool skips_nan = false;

  [[nodiscard]] bool is_logical() const { return kind == Kind::And || kind == Kind::Or; }
};

/// Whether two expressions of `statement` compute the same value from the same elements.
bool same_value(const Statement& statement, const ExprPtr& left, const ExprPtr& right);

/// With `reassociate`, rounding, signed zeros and NaN are not reasons to keep the order.
std::optional<Reduction> find_reduction(const Statement& statement, const Node& update,
                                        bool reassociate);

/// `update` with `term` in place of its own. Signed integers wrap, so no order of terms overflows.
ExprPtr reduce_with(const Statement& statement, const Node& update, const Reduction& reduction,
                    const ExprPtr& old, const ExprPtr& term);

/// The value that leaves every other unchanged under the reduction.
ExprPtr identity_of(const Reduction& reduction, Type type);

}  // namespace toroid
