#pragma once

#include "frontend/frontend.h"
#include "report/report.h"

namespace toroid {

/// One HTML file that needs nothing else: the files of report/page/, and the reports and the source
/// as JSON, which its script draws.
std::string report_page(const SourceFile& source, const std::vector<RegionReport>& reports);

}  // namespace toroid
