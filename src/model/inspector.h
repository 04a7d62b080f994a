#pragma once

#include <map>

#include "model/program.h"

namespace toroid {

/// The least and the greatest value that an integer takes in one call, as Outside nodes. They are 0
/// and -1 if it takes none.
struct Extremes {
  ExprPtr least;
  ExprPtr greatest;
  /// The variable, if the integer is one of its subscripts.
  std::optional<std::int64_t> array;
};

/// The part of a region that computes some integers, with the loops and conditions around it. The
/// call site runs it first, so that their extremes can be sizes of the model.
///
///   for (t ...) for (i ...) y[i] += x[index[i]];
///   =>  for (i ...) { least = min(least, index[i]); greatest = max(greatest, index[i]); }
///
/// It reads only what the region reads, and assigns only scalars, in copies of its own.
struct Inspector {
  Program program;
  std::vector<Extremes> results;
};

/// Collects the integers for one Inspector.
class Inspection {
 public:
  /// `kind` is an identifier that no other inspection of the region has.
  explicit Inspection(std::string kind) : kind_(std::move(kind)) {}

  /// Asks for the Int64 `value` wherever the program evaluates the node `site`. Values with the
  /// same `subject`, such as "a subscript of 'x'", share their extremes.
  Extremes observe(const Expr& site, const ExprPtr& value, const std::string& subject,
                   std::optional<std::int64_t> array = {});

  [[nodiscard]] std::vector<Extremes> results() const;

  /// Requires: the sites are nodes of `program`. Throws Refusal if a value, or whether it is
  /// computed, cannot be known before the region runs.
  [[nodiscard]] Inspector inspector(const Program& program) const;

 private:
  class Slicer;
  struct Observation {
    ExprPtr value;
    std::string subject;
  };

  std::string kind_;
  std::multimap<const Expr*, Observation> observations_;
  std::map<std::string, Extremes> results_;
};

}  // namespace toroid
