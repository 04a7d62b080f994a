#pragma once

// Transfers among all ranks of a group. Each returns when this rank's part is done, and counts a
// message for each rank that gets something, as if it had been sent there directly.

#include "runtime/messages.h"

namespace toroid::runtime {

/// `root` is a rank of `group`.
void broadcast(MPI_Comm group, int root, const std::vector<Segment>& segments, Counters& counters);

/// Each rank's part goes to all the others. Requires: together they are at most kInnerChunk bytes.
void all_gather(MPI_Comm group, const std::vector<std::vector<Segment>>& parts, Counters& counters);

/// The first rank's elements become the total of all.
void reduce(MPI_Comm group, const std::vector<Segment>& segments, long element_bytes,
            toroid_total* total, Counters& counters);

}  // namespace toroid::runtime
