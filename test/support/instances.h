#pragma once

// A region's statement instances at small sizes, one by one.

#include "mapping/mapping.h"

namespace toroid::testing {

/// A variable's name and subscripts.
using Element = std::pair<std::string, std::vector<long>>;

/// The number of the instance that wrote a value.
using Version = long;
constexpr Version kInitial = -1;

struct Touch {
  Element element;
  /// As the access has it, which may be a travelling piece.
  int variable = 0;
  /// For a read, what the sequential program sees.
  Version version = kInitial;
};

struct Instance {
  int statement = 0;
  int phase = 0;
  std::vector<long> counters;
  /// On its phase's axes.
  std::vector<long> point;
  std::vector<Touch> reads;
  std::vector<Touch> writes;
};

/// In sequential order. Scalars that are only read, and variables that live within a block, are
/// left out of the accesses.
std::vector<Instance> list_instances(const Mapping& mapping, const plan::Symbols& sizes);

}  // namespace toroid::testing
