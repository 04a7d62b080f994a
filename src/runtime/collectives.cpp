#include "runtime/collectives.h"

namespace toroid::runtime {
namespace {

struct Member {
  int rank = 0;
  int others = 0;
};

Member member_of(MPI_Comm group) {
  Member member;
  MPI_Comm_rank(group, &member.rank);
  MPI_Comm_size(group, &member.others);
  --member.others;
  return member;
}

void await(Counters& counters, const std::function<bool()>& is_done) {
  const long start = now_nanoseconds();
  wait_until(kBusyPatience, [&](bool& /*progressed*/) { return is_done(); });
  counters.wait_nanoseconds += now_nanoseconds() - start;
}

/// MPI gives an operation no argument of ours. It runs on the thread that calls MPI_Reduce.
thread_local toroid_total* current_total = nullptr;  // NOLINT(*-avoid-non-const-global-variables)

// NOLINTNEXTLINE(readability-non-const-parameter): MPI_User_function
void apply_total(void* terms, void* totals, int* count, MPI_Datatype* /*type*/) {
  current_total(totals, terms, *count);
}

}  // namespace

void Broadcasts::start(MPI_Comm group, int root, const std::vector<Segment>& segments) {
  const Member self = member_of(group);
  for (Chunks left(segments); !left.empty();) {
    Chunk& chunk = chunks_.emplace_back(left.take(kInnerChunk), *counters_);
    chunk.is_root = self.rank == root;
    if (chunk.is_root) {
      chunk.envelope.pack();
      counters_->count_sends(self.others, chunk.envelope.bytes());
    }
    MPI_Ibcast(chunk.envelope.data(), static_cast<int>(chunk.envelope.bytes()), MPI_BYTE, root,
               group, &chunk.request);
  }
}

bool Broadcasts::poll() {
  for (; !chunks_.empty() && has_ended(chunks_.front().request); chunks_.pop_front())
    if (!chunks_.front().is_root) chunks_.front().envelope.unpack();
  return chunks_.empty();
}

void Broadcasts::finish() {
  if (!poll()) await(*counters_, [this] { return poll(); });
}

void all_gather(MPI_Comm group, const std::vector<std::vector<Segment>>& parts,
                Counters& counters) {
  const Member self = member_of(group);
  std::vector<int> counts;
  std::vector<int> offsets;
  std::vector<Segment> all;
  for (const std::vector<Segment>& part : parts) {
    offsets.push_back(counts.empty() ? 0 : offsets.back() + counts.back());
    counts.push_back(static_cast<int>(total_bytes(part)));
    for (const Segment& segment : part) append(all, segment);
  }
  const Envelope envelope(all, counters);
  if (!is_contiguous(all)) gather(envelope.data() + offsets[self.rank], parts[self.rank]);
  if (counts[self.rank] > 0) counters.count_sends(self.others, counts[self.rank]);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, envelope.data(), counts.data(), offsets.data(),
                  MPI_BYTE, group, &request);
  await(counters, [&] { return has_ended(request); });
  envelope.unpack();
}

void reduce(MPI_Comm group, const std::vector<Segment>& segments, long element_bytes,
            toroid_total* total, Counters& counters) {
  const bool is_root = member_of(group).rank == 0;
  MPI_Datatype element = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(element_bytes), MPI_BYTE, &element);
  MPI_Type_commit(&element);
  MPI_Op operation = MPI_OP_NULL;
  MPI_Op_create(apply_total, /*commute=*/1, &operation);
  current_total = total;
  for (Chunks chunks(segments); !chunks.empty();) {
    const Envelope envelope(chunks.take(kInnerChunk), counters);
    envelope.pack();
    const long start = now_nanoseconds();
    MPI_Reduce(is_root ? MPI_IN_PLACE : envelope.data(), is_root ? envelope.data() : nullptr,
               static_cast<int>(envelope.bytes() / element_bytes), element, operation, 0, group);
    counters.wait_nanoseconds += now_nanoseconds() - start;
    if (is_root)
      envelope.unpack();
    else
      counters.count_sends(1, envelope.bytes());
  }
  MPI_Op_free(&operation);
  MPI_Type_free(&element);
}

}  // namespace toroid::runtime
