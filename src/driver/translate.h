#pragma once

#include "driver/diagnostics.h"
#include "driver/options.h"
#include "frontend/frontend.h"
#include "report/report.h"

namespace toroid {

struct TranslatedFile {
  std::string text;
  std::vector<RegionReport> reports;
};

/// Translates each region of `source`. A file without regions comes back as it is. The result is of
/// no use if `diagnostics` has errors afterwards.
TranslatedFile translate_file(const SourceFile& source, const Options& options,
                              Diagnostics& diagnostics);

}  // namespace toroid
