#pragma once

#include <mpi.h>

#include <list>

#include "plan/shared_line.h"
#include "runtime/envelope.h"
#include "runtime/waiting.h"

namespace toroid::runtime {

/// Why data moves. It is also the message's tag: between two ranks, messages of one purpose are
/// sent and received in the same order.
enum class Purpose : std::uint8_t { Entry, Exit, Exchange, Stream, Shift, Lift, Task };

using plan::kInnerChunk;

/// Memory that MPI is sending or filling.
struct Posting {
  Posting(std::vector<Segment> segments, Counters& counters)
      : envelope(std::move(segments), counters) {}
  Envelope envelope;
  MPI_Request request = MPI_REQUEST_NULL;
};

/// Moves array data from one rank to another. Each side names its own memory. Data goes
/// straight from and to memory that is contiguous, and otherwise through a buffer, in chunks that
/// fit MPI's counts and let packing overlap with sending.
class Courier {
 public:
  Courier(MPI_Comm communicator, Counters& counters)
      : communicator_(communicator), counters_(&counters) {}

  /// The memory must stay as it is until the transfer is finished. Empty transfers send nothing.
  void send(int peer, Purpose purpose, std::vector<Segment> segments);
  void receive(int peer, Purpose purpose, std::vector<Segment> segments);

  /// Like send, but the memory is free at once.
  void send_copy(int peer, Purpose purpose, const std::vector<Segment>& segments);

  /// Lets MPI move what is under way.
  void poll();
  void finish_receives();
  void finish(Purpose purpose);
  void finish();

  /// Keeps the transfers moving until `is_done`, and counts that as waiting.
  void wait(const std::function<bool()>& is_done);

 private:
  struct Transfer {
    int peer = 0;
    Purpose purpose = Purpose::Entry;
    bool is_send = false;
    Chunks left;
    std::list<Posting> posted;
    std::unique_ptr<Envelope> copy;
  };

  void start(Transfer transfer);
  void post(Transfer& transfer);
  bool advance();

  MPI_Comm communicator_;
  Counters* counters_;
  std::list<Transfer> transfers_;
};

}  // namespace toroid::runtime
