#include "runtime/messages.h"

#include <algorithm>
#include <set>

namespace toroid::runtime {
namespace {

/// Entry and exit come in chunks that stay in the cache between packing and sending.
constexpr std::size_t kBorderChunk = std::size_t{512} << 10;

constexpr std::size_t kChunksInFlight = 4;

}  // namespace

void Courier::send(int peer, Purpose purpose, std::vector<Segment> segments) {
  start({peer, purpose, true, Chunks(std::move(segments))});
}

void Courier::receive(int peer, Purpose purpose, std::vector<Segment> segments) {
  start({peer, purpose, false, Chunks(std::move(segments))});
}

void Courier::send_copy(int peer, Purpose purpose, const std::vector<Segment>& segments) {
  if (segments.empty()) return;
  auto copy = std::make_unique<Envelope>(segments, *counters_, /*always_copies=*/true);
  copy->pack();
  const Segment whole{copy->data(), copy->bytes()};
  start({peer, purpose, true, Chunks({whole}), {}, std::move(copy)});
}

void Courier::start(Transfer transfer) {
  if (transfer.left.empty()) return;
  transfers_.push_back(std::move(transfer));
  advance();
}

void Courier::post(Transfer& transfer) {
  const bool is_border = transfer.purpose == Purpose::Entry || transfer.purpose == Purpose::Exit;
  Posting& chunk = transfer.posted.emplace_back(
      transfer.left.take(is_border ? kBorderChunk : kInnerChunk), *counters_);
  const Envelope& envelope = chunk.envelope;
  const auto count = static_cast<int>(envelope.bytes());
  const int tag = static_cast<int>(transfer.purpose);
  if (!transfer.is_send) {
    MPI_Irecv(envelope.data(), count, MPI_BYTE, transfer.peer, tag, communicator_, &chunk.request);
    if (transfer.purpose == Purpose::Entry) counters_->entry_bytes += count;
    return;
  }
  envelope.pack();
  MPI_Isend(envelope.data(), count, MPI_BYTE, transfer.peer, tag, communicator_, &chunk.request);
  if (transfer.purpose == Purpose::Exit) counters_->exit_bytes += count;
  if (!is_border) counters_->count_sends(1, envelope.bytes());
}

/// Returns whether a chunk arrived or left.
bool Courier::advance() {
  bool progressed = false;
  // A transfer posts nothing while an earlier one on the same channel has chunks left to post.
  std::set<std::tuple<int, Purpose, bool>> blocked;
  for (Transfer& transfer : transfers_) {
    const std::tuple channel(transfer.peer, transfer.purpose, transfer.is_send);
    while (!transfer.left.empty() && transfer.posted.size() < kChunksInFlight &&
           !blocked.contains(channel))
      post(transfer);
    if (!transfer.left.empty()) blocked.insert(channel);

    for (; !transfer.posted.empty(); transfer.posted.pop_front()) {
      Posting& chunk = transfer.posted.front();
      if (!has_ended(chunk.request)) break;
      progressed = true;
      if (!transfer.is_send) chunk.envelope.unpack();
    }
  }
  std::erase_if(transfers_, [](const Transfer& transfer) {
    return transfer.posted.empty() && transfer.left.empty();
  });
  return progressed;
}

void Courier::poll() { advance(); }

void Courier::wait(const std::function<bool()>& is_done) {
  if (is_done()) return;
  const long start = now_nanoseconds();
  wait_until(kBusyPatience, [&](bool& progressed) {
    progressed = advance();
    return is_done();
  });
  counters_->wait_nanoseconds += now_nanoseconds() - start;
}

void Courier::finish_receives() {
  wait([&] { return std::ranges::all_of(transfers_, &Transfer::is_send); });
}

void Courier::finish(Purpose purpose) {
  wait([&] { return std::ranges::count(transfers_, purpose, &Transfer::purpose) == 0; });
}

void Courier::finish() {
  wait([&] { return transfers_.empty(); });
}

}  // namespace toroid::runtime
