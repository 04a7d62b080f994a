#pragma once

#include "model/names.h"
#include "model/scop.h"

namespace toroid {

/// The iterations in which an expression is evaluated.
struct Scope {
  isl::set domain;
  /// The variable that counts each dimension of `domain`.
  std::vector<std::int64_t> counters;
};

/// Where a condition may hold and where it may fail. The two overlap where it depends on data.
struct Outcomes {
  isl::set may_hold;
  isl::set may_fail;
  bool is_exact = false;
};

/// Reads C's integer expressions as functions over the mathematical integers. Where the two can
/// differ (wrap-around, narrowing, a remainder by a size), it records an assumption.
class AffineReader {
 public:
  /// `changing` holds the variables that the region assigns.
  AffineReader(Scop& scop, std::set<std::int64_t> changing);

  /// Nothing, and no change to the scop, if `expr` is not quasi-affine in counters and parameters.
  std::optional<isl::pw_aff> value(const ExprPtr& expr, const Scope& scope);
  Outcomes outcomes(const ExprPtr& condition, const Scope& scope);

  /// Assumes that `value` fits in `type` in all of `domain`.
  void assume_fits(const isl::pw_aff& value, Type type, const isl::set& domain);
  void assume_never(const isl::set& points, const std::string& claim);

  /// Assumptions wait here, as sets of iterations, until the caller knows which ones are reached.
  void commit(const isl::set& reached, const Location& location);
  void discard() { pending_.clear(); }

  /// The parameter that stands for the invariant `expr`. A new one gets a name like `wanted`.
  isl::pw_aff parameter(const ExprPtr& expr, const std::string& wanted, const Scope& scope);

  void add_changing(std::int64_t variable) { changing_.insert(variable); }

  /// Whether the call site can compute `expr`.
  [[nodiscard]] bool is_invariant(const ExprPtr& expr) const;

 private:
  std::optional<isl::pw_aff> exact(const ExprPtr& expr, const Scope& scope);
  std::optional<isl::pw_aff> modular(const ExprPtr& expr, const Scope& scope);
  std::optional<isl::pw_aff> compute(const Expr& expr, const Scope& scope);
  std::optional<isl::pw_aff> converted(const Expr& conversion, const Scope& scope);
  std::optional<isl::pw_aff> divided(const Expr& expr, const Scope& scope);
  std::optional<isl::pw_aff> selected(const Expr& expr, const Scope& scope);
  std::optional<isl::pw_aff> wrapped(const isl::pw_aff& value, const isl::pw_aff& period,
                                     const Scope& scope);
  std::optional<isl::set> compared(const Expr& comparison, const Scope& scope);

  /// Runs `attempt`, and takes back its parameters and assumptions if it gives nothing.
  template <typename Attempt>
  auto tentatively(Attempt attempt);

  Scop* scop_;
  std::set<std::int64_t> changing_;
  std::vector<std::pair<isl::set, std::string>> pending_;
};

}  // namespace toroid
