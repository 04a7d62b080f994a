#pragma once

#include "model/scop.h"

namespace toroid {

/// Where the values of one variable come from. Exact for the model's accesses.
struct Dataflow {
  /// { writer -> reader }
  isl::union_map pairs;
  /// { writer -> [reader -> element] }
  isl::union_map values;
  /// { reader -> element }: what no write comes before.
  isl::union_map live_in;
};

/// By variable.
using Dataflows = std::map<int, Dataflow>;

/// The last write before each read of `variable`.
Dataflow find_dataflow(const Scop& scop, int variable);

/// { instance -> the next instance that writes the element }, for each access to `variable`.
isl::union_map find_overwrites(const Scop& scop, int variable);

/// { instance -> element } for the writes of `variable`, and of its pieces, whose value is still
/// there when the region ends.
isl::union_map last_writes(const Scop& scop, int variable);

/// Whether no two instances write the same element of `variable`.
bool is_written_once(const Scop& scop, int variable);

}  // namespace toroid
