#include "runtime/batch.h"

#include "runtime/waiting.h"

namespace toroid::runtime {

Batch::~Batch() {
  for (MPI_Request& request : requests_) MPI_Request_free(&request);
}

void Batch::add(const Message& message, MPI_Comm communicator, Counters& counters) {
  constexpr int kTag = static_cast<int>(Purpose::Exchange);
  const Envelope& envelope = envelopes_.emplace_back(message.segments, counters);
  const auto count = static_cast<int>(envelope.bytes());
  MPI_Request& request = requests_.emplace_back();
  envelope.add_to(message.is_send ? outgoing_ : incoming_);
  if (message.is_send) {
    sent_bytes_.push_back(envelope.bytes());
    MPI_Send_init(envelope.data(), count, MPI_BYTE, message.partner, kTag, communicator, &request);
  } else {
    MPI_Recv_init(envelope.data(), count, MPI_BYTE, message.partner, kTag, communicator, &request);
  }
}

void Batch::start(Counters& counters) {
  if (requests_.empty()) return;
  outgoing_.gather();
  MPI_Startall(static_cast<int>(requests_.size()), requests_.data());
  is_under_way_ = true;
  for (const std::size_t bytes : sent_bytes_) counters.count_sends(1, bytes);
}

bool Batch::poll() {
  if (is_under_way_ && have_ended(requests_)) {
    incoming_.scatter();
    is_under_way_ = false;
  }
  return !is_under_way_;
}

}  // namespace toroid::runtime
