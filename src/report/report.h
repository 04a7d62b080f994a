#pragma once

#include <llvm/Support/JSON.h>

#include "report/survey.h"

namespace toroid {

/// All that --explain, --what-if and --report say about one region. Parts that nobody asked for may
/// be empty.
struct RegionReport {
  Location location;
  std::string explanation;
  std::string table;
  llvm::json::Object json;
  /// The names that --size can set.
  std::vector<std::string> sizes;
};

RegionReport report_region(const Survey& survey, bool explains, const Questions& questions);

/// For a region, or an unmarked loop, that stays sequential.
RegionReport report_refusal(const Location& location, bool is_marked, const Refusal& refusal,
                            bool explains);

/// `{"regions": [...]}`
llvm::json::Object reports_json(const std::vector<RegionReport>& reports);

}  // namespace toroid
