#pragma once

#include "model/scop.h"

namespace toroid {

/// The name of the flag that tells the original loops that they need not run.
constexpr std::string_view kDoneFlag = "toroid_done";

/// A block that gathers the region's sizes and arrays from the user's scope, calls the runtime and
/// sets kDoneFlag. `region` is the name of the toroid_region, and `runner` is the start of the
/// call, up to that argument.
std::string call_site(const Scop& scop, const std::vector<int>& arguments,
                      const std::set<std::string>& layout_checks, const std::string& region,
                      const std::string& runner = "toroid_run(");

}  // namespace toroid
