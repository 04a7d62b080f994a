#pragma once

#include "driver/assembly.h"
#include "driver/options.h"
#include "mapping/candidates.h"
#include "model/program.h"
#include "report/report.h"

namespace toroid {

struct Signature;

struct Translation {
  /// Goes before the user's code.
  std::string definitions;
  /// Goes where the region was, before the original loops.
  std::string call;
  RegionReport report;
};

/// The user asked for a strategy that the region does not allow.
struct IllegalStrategy {
  std::string strategy;
  Refusal refusal;

  [[nodiscard]] std::string headline() const {
    return (strategy == kGivenMapping ? "the mapping" : "strategy '" + strategy + "'") +
           " is illegal here";
  }
};

/// Runs all stages on one region. Throws Refusal or IllegalStrategy.
/// With `only_if_heavy`, a region with little work for each element is refused. With `routine`, the
/// region is part of that library routine.
Translation translate_region(const Program& program, const Options& options, bool only_if_heavy,
                             Signature* routine = nullptr);

}  // namespace toroid
