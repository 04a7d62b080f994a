#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// An array that has each of some axes as a subscript. If those axes are cut as the array is, the
/// accesses need no transfer.
struct Anchor {
  int variable = 0;
  /// For each subscript, its axis or -1.
  std::vector<int> axes;
  bool is_read = false;
  bool is_written = false;
};

/// Of the folded axes of `phase`. A pipeline has none, since its blocks must stay in order.
std::vector<Anchor> find_anchors(const Scop& scop, const Phase& phase);

/// Of the axes that select a piece of `carried`.
std::vector<Anchor> find_anchors(const Scop& scop, const Phase& phase, const Carried& carried);

}  // namespace toroid
