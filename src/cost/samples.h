#pragma once

// A few ranks, blocks and messages that stand for all, so that an estimate takes no longer for a
// large grid or a fine cyclic layout.

#include "cost/cargo.h"
#include "plan/folding.h"

namespace toroid::cost {

/// A value, and the number of values that it stands for.
using Pick = std::pair<long, double>;

/// Up to `most` values, each from its own stretch of `range`. Their places in the stretches follow
/// the golden ratio, so that they do not fall into step with a grid or a cyclic layout.
std::vector<Pick> pick(plan::Range range, long most);

/// All ranks if there are `most` or fewer, and otherwise about so many. Rank 0 comes first. The
/// first row, column and layer are sampled apart, since some phases and arrays are only there.
std::vector<Pick> pick_ranks(plan::Grid grid, long most);

struct BlockSample {
  std::vector<plan::Box> blocks;
  Thinning thinning = kNoThinning;

  /// Of all blocks, taken or not.
  [[nodiscard]] double count() const {
    return static_cast<double>(blocks.size()) * product_of(thinning);
  }
};

/// All of a rank's blocks if it has about `most` or fewer, and otherwise about so many.
BlockSample sample_blocks(const plan::Folding& folding, int phase, int rank, long most);

/// The blocks of a phase that are dealt out in turn; 0 if each rank has at most one.
double dealt_blocks(const plan::Placement& placement);

/// Whether a box of a phase's axes may have some of `list` for anyone, within `step`.
plan::Matcher has_something_of(const std::vector<plan::Elements>& list,
                               const plan::Symbols& symbols, const plan::Box& step);

/// One message of a sample.
struct Transfer {
  int from = 0;
  int to = 0;
  Cargo cargo;
  /// It stands for so many messages, from each of so many ranks.
  double messages = 1;
  double senders = 1;
  /// The pairs of blocks behind each, which the runtime goes through.
  double pairs = 0;
  /// The receiver's block does not decide what is in it, so a collective can carry it.
  bool is_shared = true;
};

/// The messages that `list` of `phase` makes at the time of `symbols`, for about `most` senders
/// with about eight partners each. With a `step` of a pipeline, each block sends on its own.
std::vector<Transfer> sample_transfers(const plan::Folding& folding, int phase,
                                       const std::vector<plan::Elements>& list,
                                       const plan::Symbols& symbols, long most,
                                       const std::optional<plan::Box>& step = {});

}  // namespace toroid::cost
