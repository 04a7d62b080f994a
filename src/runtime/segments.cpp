#include "runtime/segments.h"

#include <algorithm>
#include <cstring>

namespace toroid::runtime {

namespace {

// A column of a matrix is many single numbers, each on a page of its own. Fetching them ahead lets
// the misses overlap, and a call of memcpy would cost more than the copy.
constexpr std::size_t kAhead = 16;

template <typename Visit>
void for_each_ahead(const std::vector<Segment>& segments, const Visit& visit) {
  for (std::size_t at = 0; at < segments.size(); ++at) {
    if (at + kAhead < segments.size()) __builtin_prefetch(segments[at + kAhead].address);
    visit(segments[at]);
  }
}

char* copy(char* to, const char* from, std::size_t bytes) {
  if (bytes == sizeof(double))
    std::memcpy(to, from, sizeof(double));
  else if (bytes == sizeof(float))
    std::memcpy(to, from, sizeof(float));
  else
    std::memcpy(to, from, bytes);
  return to + bytes;
}

}  // namespace

void append(std::vector<Segment>& segments, Segment next) {
  if (!segments.empty() && segments.back().address + segments.back().bytes == next.address)
    segments.back().bytes += next.bytes;
  else
    segments.push_back(next);
}

std::size_t total_bytes(const std::vector<Segment>& segments) {
  std::size_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.bytes;
  return bytes;
}

void copy_segments(const std::vector<Segment>& to, const std::vector<Segment>& from) {
  auto source = from.begin();
  std::size_t used = 0;
  for (const Segment& target : to)
    for (std::size_t filled = 0; filled < target.bytes;) {
      const std::size_t bytes = std::min(target.bytes - filled, source->bytes - used);
      std::memcpy(target.address + filled, source->address + used, bytes);
      filled += bytes;
      used += bytes;
      if (used < source->bytes) continue;
      ++source;
      used = 0;
    }
}

void gather(char* buffer, const std::vector<Segment>& segments) {
  for_each_ahead(segments, [&](const Segment& segment) {
    buffer = copy(buffer, segment.address, segment.bytes);
  });
}

void scatter(const std::vector<Segment>& segments, const char* buffer) {
  for_each_ahead(segments, [&](const Segment& segment) {
    copy(segment.address, buffer, segment.bytes);
    buffer += segment.bytes;
  });
}

std::vector<Segment> Chunks::take(std::size_t most) {
  std::vector<Segment> chunk;
  while (most > 0 && !empty()) {
    Segment& rest = segments_[next_];
    const std::size_t bytes = std::min(rest.bytes, most);
    chunk.push_back({rest.address, bytes});
    most -= bytes;
    rest = {rest.address + bytes, rest.bytes - bytes};
    if (rest.bytes == 0) ++next_;
  }
  return chunk;
}

}  // namespace toroid::runtime
