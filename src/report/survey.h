#pragma once

// What the reports know about a region, and the questions that all of them put to the cost model.

#include "cost/choices.h"
#include "mapping/mapping.h"
#include "mapping/steering.h"
#include "report/questions.h"

namespace toroid {

struct Planned {
  const Mapping* mapping = nullptr;
  std::vector<std::string> description;
};

struct Survey {
  const Scop* scop = nullptr;
  const Dependences* dependences = nullptr;
  Steering steering;
  /// One for each plan of `region`. The first `offered` are in the output, and the others would be
  /// with --strategy.
  std::vector<Planned> candidates;
  std::size_t offered = 0;
  std::map<std::string, Refusal> refusals;
  plan::Region region;
};

/// A value for each size of a region.
struct Sizes {
  plan::Symbols symbols;
  std::vector<std::pair<std::string, long>> named;
  /// As the values of isl's parameters.
  isl::set point;

  /// "n = 8, m = 9"
  [[nodiscard]] std::string text() const;
};

/// The sizes in `given`, and typical values for the others, of at most `limit`.
Sizes sizes_of(const Survey& survey, const std::map<std::string, long>& given,
               long limit = plan::kUnbounded);

/// The claim of an assumption that does not hold at `sizes`, so that the original loops would run.
std::optional<std::string> failed_check(const Survey& survey, const Sizes& sizes);

/// The best shape for one candidate on all of `ranks`, or on one if it cannot use more. The grid of
/// `questions` holds where it has that many.
cost::Choice shape_for(const Survey& survey, std::size_t candidate, const Sizes& sizes, int ranks,
                       const Questions& questions);

/// What the runtime would do by default, with the candidates that are in the output.
cost::Choice runtime_choice(const Survey& survey, const Sizes& sizes, int ranks,
                            const Questions& questions);

}  // namespace toroid
