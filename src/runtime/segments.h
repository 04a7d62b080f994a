#pragma once

#include <cstddef>
#include <vector>

namespace toroid::runtime {

/// Bytes that lie one after another.
struct Segment {
  char* address = nullptr;
  std::size_t bytes = 0;
};

/// Lengthens the last segment if `next` goes on from there.
void append(std::vector<Segment>& segments, Segment next);

std::size_t total_bytes(const std::vector<Segment>& segments);

/// Requires equal totals.
void copy_segments(const std::vector<Segment>& to, const std::vector<Segment>& from);

/// The same, where one side is a single buffer.
void gather(char* buffer, const std::vector<Segment>& segments);
void scatter(const std::vector<Segment>& segments, const char* buffer);

/// Hands out segments from the front, so many bytes at a time.
class Chunks {
 public:
  explicit Chunks(std::vector<Segment> segments) : segments_(std::move(segments)) {}

  [[nodiscard]] bool empty() const { return next_ == segments_.size(); }
  std::vector<Segment> take(std::size_t most);

 private:
  std::vector<Segment> segments_;
  std::size_t next_ = 0;
};

}  // namespace toroid::runtime
