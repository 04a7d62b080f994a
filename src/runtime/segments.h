#pragma once

#include <cstddef>
#include <vector>

namespace toroid::runtime {

/// Rows of bytes that lie one after another, each `stride` bytes after the row before.
struct Segment {
  char* address = nullptr;
  std::size_t bytes = 0;
  std::size_t rows = 1;
  std::ptrdiff_t stride = 0;

  [[nodiscard]] char* row(std::size_t at) const {
    return address + static_cast<std::ptrdiff_t>(at) * stride;
  }
};

/// Rows that touch become one, also with the last segment.
void append(std::vector<Segment>& segments, Segment next);

std::size_t total_bytes(const std::vector<Segment>& segments);

inline bool is_contiguous(const std::vector<Segment>& segments) {
  return segments.size() == 1 && segments.front().rows == 1;
}

/// Calls `visit(address, bytes)`.
template <typename Visit>
void for_each_row(const std::vector<Segment>& segments, const Visit& visit) {
  for (const Segment& segment : segments)
    for (std::size_t at = 0; at < segment.rows; ++at) visit(segment.row(at), segment.bytes);
}

/// Requires equal totals.
void copy_segments(const std::vector<Segment>& to, std::vector<Segment> from);

/// The same, where one side is a single buffer.
void gather(char* buffer, const std::vector<Segment>& segments);
void scatter(const std::vector<Segment>& segments, const char* buffer);

/// The segments of several buffers, in the order of their addresses. The two ends of a block's rows
/// share cache lines, which one pass over memory fetches only once.
class Sweep {
 public:
  struct Part {
    Segment segment;
    char* buffer = nullptr;
  };

  /// `buffer` has the bytes of `segments` one after another.
  void add(const std::vector<Segment>& segments, char* buffer);
  void gather() const;
  void scatter() const;

 private:
  std::vector<Part> parts_;
};

/// Hands out segments from the front, so many bytes at a time.
class Chunks {
 public:
  explicit Chunks(std::vector<Segment> segments) : segments_(std::move(segments)) {}

  [[nodiscard]] bool empty() const { return next_ == segments_.size(); }
  std::vector<Segment> take(std::size_t most);
  /// Stops early where one segment cannot describe more. Requires that some are left.
  Segment take_one(std::size_t most);

 private:
  std::vector<Segment> segments_;
  std::size_t next_ = 0;
  /// The bytes that are gone of the first row that is left.
  std::size_t used_ = 0;
};

}  // namespace toroid::runtime
