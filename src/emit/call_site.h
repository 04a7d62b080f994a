#pragma once

#include "model/scop.h"

namespace toroid {

/// The name of the flag that tells the original loops that they need not run.
constexpr std::string_view kDoneFlag = "toroid_done";

constexpr const char* kRunner = "toroid_run(";

/// A block that gathers the region's sizes and arrays from the user's scope, calls the runtime and
/// sets kDoneFlag. `region` is the name of the toroid_region, and `runner` is the start of the
/// call, up to that argument, unless the region is in a data scope. Throws Refusal if it is a
/// library routine's and the region needs an inspector.
std::string call_site(const Scop& scop, const std::vector<int>& arguments,
                      const std::set<std::string>& layout_checks, const std::string& region,
                      const std::string& runner = kRunner);

}  // namespace toroid
