#pragma once

// Holds what --what-if predicts against what the runtime counts.

#include <llvm/Support/JSON.h>

#include "support/harness.h"

namespace toroid::testing {

/// The regions that `toroid ARGUMENTS --what-if=json` prints.
llvm::json::Array what_if(const Words& arguments);

/// One candidate of such a region.
llvm::json::Object candidate_in(const llvm::json::Value& region, const std::string& strategy);

double number_in(const llvm::json::Object& object, const std::string& key);

/// A program whose every run is checked against the sequential one and against the prediction.
class Predicted {
 public:
  /// `options` are the translator's, such as --strategy=diagonal.
  explicit Predicted(std::string path, Words options = {});
  Predicted(const std::string& name, const std::string& text, Words options);

  /// As Subject::check. Requires that each region's messages, bytes, entry bytes and exit bytes are
  /// the predicted ones.
  std::vector<RegionStats> check(int ranks, const Words& arguments = {},
                                 const Words& settings = {});

  /// Likewise for a program with one region, which must be distributed.
  RegionStats run(int ranks, const Words& arguments = {}, const Words& settings = {}) {
    return require_distributed(check(ranks, arguments, settings));
  }

  [[nodiscard]] const std::string& messages() const { return subject_.messages(); }

 private:
  TemporaryFolder folder_;
  std::string path_;
  Words options_;
  Subject subject_;
};

}  // namespace toroid::testing
