#include "runtime/messages.h"

#include <sched.h>

#include <algorithm>
#include <set>
#include <thread>

namespace toroid::runtime {
namespace {

/// Entry and exit come in chunks that stay in the cache between packing and sending. Other
/// transfers are one message, up to a size that still bounds the buffers.
constexpr std::size_t kBorderChunk = std::size_t{512} << 10;
constexpr std::size_t kInnerChunk = std::size_t{64} << 20;
constexpr std::size_t kChunksInFlight = 4;

constexpr long kLongestSleep = 250'000;

}  // namespace

void wait_until(long patience_nanoseconds, const std::function<bool(bool&)>& step) {
  long since = now_nanoseconds();
  for (bool progressed = false; !step(progressed); progressed = false) {
    if (progressed) since = now_nanoseconds();
    const long waited = now_nanoseconds() - since;
    if (waited < patience_nanoseconds)
      sched_yield();
    else
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(waited / 128, kLongestSleep)));
  }
}

void wait_for(MPI_Request& request, long patience_nanoseconds) {
  wait_until(patience_nanoseconds, [&](bool& /*progressed*/) {
    int is_done = 0;
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return is_done != 0;
  });
}

void Courier::send(int peer, Purpose purpose, std::vector<Segment> segments) {
  start({peer, purpose, true, std::move(segments)});
}

void Courier::receive(int peer, Purpose purpose, std::vector<Segment> segments) {
  start({peer, purpose, false, std::move(segments)});
}

void Courier::start(Transfer transfer) {
  if (transfer.segments.empty()) return;
  transfers_.push_back(std::move(transfer));
  advance();
}

void Courier::hold(long bytes) {
  held_bytes_ += bytes;
  counters_->peak_bytes = std::max(counters_->peak_bytes, held_bytes_);
}

void Courier::post(Transfer& transfer) {
  const bool is_border = transfer.purpose == Purpose::Entry || transfer.purpose == Purpose::Exit;
  const std::size_t limit = is_border ? kBorderChunk : kInnerChunk;
  Chunk& chunk = transfer.chunks.emplace_back();
  while (chunk.bytes < limit && transfer.next < transfer.segments.size()) {
    Segment& rest = transfer.segments[transfer.next];
    const std::size_t bytes = std::min(rest.bytes, limit - chunk.bytes);
    chunk.segments.push_back({rest.address, bytes});
    chunk.bytes += bytes;
    rest = {rest.address + bytes, rest.bytes - bytes};
    if (rest.bytes == 0) ++transfer.next;
  }

  char* data = chunk.segments.front().address;
  const auto count = static_cast<int>(chunk.bytes);
  if (chunk.segments.size() > 1) {
    chunk.staging = Buffer(chunk.bytes);
    hold(count);
    data = chunk.staging.data();
    if (transfer.is_send) copy_segments({{data, chunk.bytes}}, chunk.segments);
  }
  const int tag = static_cast<int>(transfer.purpose);
  if (!transfer.is_send) {
    MPI_Irecv(data, count, MPI_BYTE, transfer.peer, tag, communicator_, &chunk.request);
    if (transfer.purpose == Purpose::Entry) counters_->entry_bytes += count;
    return;
  }
  MPI_Isend(data, count, MPI_BYTE, transfer.peer, tag, communicator_, &chunk.request);
  if (transfer.purpose == Purpose::Exit) counters_->exit_bytes += count;
  counters_->messages_sent += is_border ? 0 : 1;
  counters_->bytes_sent += is_border ? 0 : count;
}

/// Returns whether a chunk arrived or left.
bool Courier::advance() {
  bool progressed = false;
  // A transfer posts nothing while an earlier one on the same channel has chunks left to post.
  std::set<std::tuple<int, Purpose, bool>> blocked;
  for (Transfer& transfer : transfers_) {
    const std::tuple channel(transfer.peer, transfer.purpose, transfer.is_send);
    const auto has_more = [&] { return transfer.next < transfer.segments.size(); };
    while (has_more() && transfer.chunks.size() < kChunksInFlight && !blocked.contains(channel))
      post(transfer);
    if (has_more()) blocked.insert(channel);

    for (int is_done = 0; !transfer.chunks.empty(); transfer.chunks.pop_front()) {
      Chunk& chunk = transfer.chunks.front();
      MPI_Test(&chunk.request, &is_done, MPI_STATUS_IGNORE);
      if (is_done == 0) break;
      progressed = true;
      if (chunk.staging.size() == 0) continue;
      if (!transfer.is_send) copy_segments(chunk.segments, {{chunk.staging.data(), chunk.bytes}});
      hold(-static_cast<long>(chunk.bytes));
    }
  }
  std::erase_if(transfers_, [](const Transfer& transfer) {
    return transfer.chunks.empty() && transfer.next == transfer.segments.size();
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

void Courier::finish() {
  wait([&] { return transfers_.empty(); });
}

}  // namespace toroid::runtime
