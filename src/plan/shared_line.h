#pragma once

#include "plan/deliveries.h"

namespace toroid::plan {

/// Between entry and exit a transfer is one message, up to a size that still bounds the buffers.
constexpr std::size_t kInnerChunk = std::size_t{64} << 20;

/// Whether each rank has at most one block, and the grid's own place.
bool is_simple(const Placement& placement);

/// The dimensions of the grid along which the receiver's block decides only whether it gets the
/// piece, and not what is in it, as a bit mask.
unsigned shared_dimensions(const Piece& piece, const Placement& targets);

/// Ranks that all read the same sets from each other. One collective moves those, if they come to
/// no more than kInnerChunk bytes.
struct SharedLine {
  std::vector<int> ranks;
  /// Each with a block that reads it.
  std::vector<std::pair<const Elements*, Box>> sets;
};

/// The line through `rank` for the `sends` of `phase`; often empty. All of its members come to the
/// same answer.
SharedLine find_shared_line(const Folding& folding, int phase, const Symbols& symbols, int rank);

/// What one member has for the others.
std::vector<Delivery> shared_part(const Folding& folding, int phase, const SharedLine& line,
                                  int member);

}  // namespace toroid::plan
