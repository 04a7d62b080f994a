#pragma once

// Which rank has the current value of each byte of some memory, and what must move when that
// memory is used. It needs no MPI.

#include "runtime/byte_set.h"

namespace toroid::runtime {

struct Custody {
  /// What rank 0's own memory has only an old value of. Some other rank holds each such byte.
  ByteSet away;
  /// For each other rank, what its mirror has the current value of. For rank 0, what it computed.
  std::vector<ByteSet> held;

  friend bool operator==(const Custody&, const Custody&) = default;
};

/// What each rank of one call does with the memory.
struct Usage {
  /// The values from before the call that it reads, and the last values that it writes.
  std::vector<ByteSet> reads;
  std::vector<ByteSet> results;
};

struct Move {
  enum class Kind : std::uint8_t {
    Entry,  ///< Values for a call: the program's own, or those that an earlier call computed.
    Exit,   ///< Values for the program.
  };
  Kind kind = Kind::Entry;
  int from = 0;
  int to = 0;
  std::vector<Stripes> bytes;
};

/// Returns the moves that give each rank what it reads and lacks, and makes `custody` what it is
/// after the call.
std::vector<Move> hand_out(Custody& custody, const Usage& usage);

/// Likewise for the program's own access to `range`, on rank 0.
std::vector<Move> take_back(Custody& custody, Interval range, bool writes);

}  // namespace toroid::runtime
