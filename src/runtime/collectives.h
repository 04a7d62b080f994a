#pragma once

// Transfers among all ranks of a group. Each counts a message for each rank that gets something, as
// if it had been sent there directly.

#include "runtime/messages.h"

namespace toroid::runtime {

/// Broadcasts that are under way.
class Broadcasts {
 public:
  explicit Broadcasts(Counters& counters) : counters_(&counters) {}

  /// `root` is a rank of `group`. The memory must stay as it is until they are finished.
  void start(MPI_Comm group, int root, const std::vector<Segment>& segments);
  /// True once all are finished.
  bool poll();
  void finish();

 private:
  struct Chunk : Posting {
    using Posting::Posting;
    bool is_root = false;
  };

  Counters* counters_;
  std::list<Chunk> chunks_;
};

/// Each rank's part goes to all the others. Requires: together they are at most kInnerChunk bytes.
void all_gather(MPI_Comm group, const std::vector<std::vector<Segment>>& parts, Counters& counters);

/// The first rank's elements become the total of all.
void reduce(MPI_Comm group, const std::vector<Segment>& segments, long element_bytes,
            toroid_total* total, Counters& counters);

}  // namespace toroid::runtime
