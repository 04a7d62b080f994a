#pragma once

#include <vector>

namespace toroid {

/// A product of some matrices in a row: one matrix, or the product of two `halves`.
struct Bracketing {
  int matrices = 1;
  std::vector<Bracketing> halves;

  bool operator==(const Bracketing& other) const {
    return matrices == other.matrices && halves == other.halves;
  }
};

struct ChainPlan {
  Bracketing bracketing;
  int redistributions = 0;
};

/// The bracketing with the fewest redistributions, if each product takes the best of the mappings
/// that are as cheap as Cannon's, and all matrices start and end unskewed.
ChainPlan plan_chain(int matrices);

}  // namespace toroid
