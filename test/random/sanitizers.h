#pragma once

#include "random/trial.h"

namespace toroid::random {

/// Builds the runtime in `folder` with AddressSanitizer and UndefinedBehaviorSanitizer, and returns
/// the conditions under which programs are built likewise and use it. Throws std::runtime_error.
Conditions with_sanitizers(const std::string& folder, unsigned jobs);

}  // namespace toroid::random
