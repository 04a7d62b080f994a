#pragma once

#include "poly/isl.h"

namespace toroid {

enum class Precision : std::uint8_t {
  Exact,
  Outline,  ///< May hold more points, but has the same bounds. Enough for a hull or a volume.
};

/// One line for each convex piece of `set`, in the format of plan/set.h:
///
///   [x0, x1] : x0 >= 0, x0 <= n - 1, x1 >= 0, x1 <= x0
///
/// Each coordinate gets bounds in terms of the earlier ones, so the runtime can scan a piece
/// without solving anything, and bounds of its own, so it can find a tight hull.
/// Throws std::runtime_error if a piece is not bounded.
std::vector<std::string> set_text(const isl::set& set, Precision precision);

}  // namespace toroid
