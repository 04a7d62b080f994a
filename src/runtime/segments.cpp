#include "runtime/segments.h"

#include <algorithm>
#include <cstring>

namespace toroid::runtime {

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
      // A column of a matrix is many single numbers, for which a call of memcpy costs most.
      if (bytes == sizeof(double))
        std::memcpy(target.address + filled, source->address + used, sizeof(double));
      else
        std::memcpy(target.address + filled, source->address + used, bytes);
      filled += bytes;
      used += bytes;
      if (used < source->bytes) continue;
      ++source;
      used = 0;
    }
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
