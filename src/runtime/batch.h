#pragma once

#include <mpi.h>

#include <list>
#include <vector>

#include "runtime/exchange.h"

namespace toroid::runtime {

/// Messages that go again and again, with their buffers and persistent requests.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// Requires: no other message of the exchange has the same partner and direction.
  void add(const Message& message, MPI_Comm communicator, Counters& counters);

  void start(Counters& counters);
  /// True once all has arrived and left.
  bool poll();

 private:
  std::list<Envelope> envelopes_;
  std::vector<MPI_Request> requests_;
  std::vector<std::size_t> sent_bytes_;
  Sweep outgoing_;
  Sweep incoming_;
  bool is_under_way_ = false;
};

}  // namespace toroid::runtime
