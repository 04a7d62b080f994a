#pragma once

// Quantities and parts of arrays, as the reports print them.

#include "cost/traffic.h"

namespace toroid {

/// "12.3 ms"
std::string duration_text(double seconds);
/// "288 B", "4.1 MB"
std::string bytes_text(double bytes);
/// "1 rank", "4 ranks"
std::string counted(double count, const std::string& noun);

/// The user's name for an array of a plan, which may be a travelling copy or piece.
std::string array_name(const plan::Plan& plan, int array);

/// "A[2:3][1], s", where both bounds are included.
std::string sections_text(const plan::Plan& plan, const std::map<int, plan::Box>& sections);

}  // namespace toroid
