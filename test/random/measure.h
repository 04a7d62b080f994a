#pragma once

#include <map>
#include <optional>

#include "random/program.h"

namespace toroid::random {

/// What a program does with a variable that it names.
struct Usage {
  /// For each dimension, what to add to a subscript so that it is never negative.
  std::vector<long> shifts;
  /// No larger than interval arithmetic can show them to need.
  std::vector<long> extents;
  bool is_written = false;
  bool grows = false;
};

struct Measures {
  std::map<std::string, Usage> usages;
  /// At most this many statement instances run, and the arrays have this many elements.
  double instances = 0;
  double elements = 0;
};

/// Returns nothing if the program would not compile, or a subscript or a bound might be undefined.
std::optional<Measures> measure(const Program& program);

}  // namespace toroid::random
