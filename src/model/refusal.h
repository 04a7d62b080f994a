#pragma once

#include <string>

namespace toroid {

/// A place in a source file. Lines and columns count from 1.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

/// Why a region stays sequential, in terms of the user's code. Any stage may throw one.
struct Refusal {
  Location location;
  std::string reason;  ///< "the call to 'rand' may have side effects"
  std::string remedy;  ///< "move the call out of the region"
                       /// The region is too large or too hard, so its parts may be as well.
  bool is_past_limit = false;
};

}  // namespace toroid
