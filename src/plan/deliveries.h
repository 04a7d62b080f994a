#pragma once

// Which blocks of which ranks have elements for each other. Both ends of a transfer work that out
// for themselves, so no counts are exchanged.

#include <map>

#include "plan/folding.h"

namespace toroid::plan {

/// One set of elements on its way from one block to another.
struct Delivery {
  const Elements* elements = nullptr;
  /// The sender's cell, and both blocks.
  Cell source{};
  Box from;
  Box to;

  /// Points the block symbols at it.
  void aim(Symbols& symbols) const {
    symbols.set_block(Symbols::kBlock, from);
    symbols.set_block(Symbols::kToBlock, to);
  }
};

/// By the rank at the other end. Some of them may have no elements after all.
using Deliveries = std::map<int, std::vector<Delivery>>;

/// What the `cells` of `rank` in `phase` have for other ranks, among `list`. Only the part of each
/// block that lies in `step` counts.
Deliveries outgoing(const Folding& folding, int phase, const std::vector<Elements>& list,
                    Symbols symbols, int rank, const std::vector<Cell>& cells,
                    const Box& step = {});

/// What the blocks of other ranks in `phase` have for `rank`, likewise.
Deliveries incoming(const Folding& folding, int phase, const std::vector<Elements>& list,
                    Symbols symbols, int rank, const Box& step = {});

}  // namespace toroid::plan
