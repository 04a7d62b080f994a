#pragma once

// Checks of what the user says about arrays and sizes against what the file has.

#include "driver/diagnostics.h"
#include "driver/options.h"
#include "frontend/frontend.h"
#include "report/report.h"

namespace toroid {

/// A pragma's layout must name an array of its region, and an option's that of some region. Reports
/// a mistake in a pragma to `diagnostics`, and throws std::invalid_argument for one in an option.
void check_layouts(const SourceFile& source, const Options& options, Diagnostics& diagnostics);

/// Reads "n=8". Throws std::invalid_argument.
std::pair<std::string, long> parse_size(llvm::StringRef text);

/// Throws std::invalid_argument unless some region has each of the sizes.
void check_sizes(const Questions& questions, const std::vector<RegionReport>& reports);

}  // namespace toroid
