#include "runtime/segments.h"

#include <algorithm>
#include <cstring>

namespace toroid::runtime {
namespace {

/// The processor fetches ahead by itself only within a page, and a column has few rows on each.
/// Past the end of a column, the next one usually follows.
constexpr std::size_t kRowsAhead = 128;

/// Copies between the rows and `buffer`, into the rows if that is constant, and returns its end.
template <typename Byte>
Byte* copy_rows(Segment segment, Byte* buffer) {
  const auto loop = [&](auto bytes) {
    // Copies of its own stay in registers, though the stores may alias anything.
    const Segment own = segment;
    Byte* next = buffer;
    for (std::size_t at = 0; at < own.rows; ++at, next += bytes) {
      if (bytes <= sizeof(double))
        __builtin_prefetch(own.row(at + kRowsAhead), std::is_const_v<Byte>);
      if constexpr (std::is_const_v<Byte>)
        std::memcpy(own.row(at), next, bytes);
      else
        std::memcpy(next, own.row(at), bytes);
    }
    return next;
  };
  // For a single number, a call of memcpy would cost more than the copy.
  if (segment.bytes == sizeof(double))
    return loop(std::integral_constant<std::size_t, sizeof(double)>{});
  if (segment.bytes == sizeof(float))
    return loop(std::integral_constant<std::size_t, sizeof(float)>{});
  return loop(segment.bytes);
}

}  // namespace

void append(std::vector<Segment>& segments, Segment next) {
  if (next.stride == static_cast<std::ptrdiff_t>(next.bytes))
    next = {next.address, next.rows * next.bytes};
  if (!segments.empty() && segments.back().rows == 1 && next.rows == 1 &&
      segments.back().address + segments.back().bytes == next.address)
    segments.back().bytes += next.bytes;
  else
    segments.push_back(next);
}

std::size_t total_bytes(const std::vector<Segment>& segments) {
  std::size_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.rows * segment.bytes;
  return bytes;
}

void copy_segments(const std::vector<Segment>& to, std::vector<Segment> from) {
  Chunks source(std::move(from));
  for_each_row(to, [&](char* row, std::size_t bytes) {
    for (const char* const end = row + bytes; row < end;)
      row = copy_rows(source.take_one(end - row), row);
  });
}

void gather(char* buffer, const std::vector<Segment>& segments) {
  for (const Segment& segment : segments) buffer = copy_rows(segment, buffer);
}

void scatter(const std::vector<Segment>& segments, const char* buffer) {
  for (const Segment& segment : segments) buffer = copy_rows(segment, buffer);
}

void Sweep::add(const std::vector<Segment>& segments, char* buffer) {
  for (const Segment& segment : segments) {
    parts_.emplace_back(segment, buffer);
    buffer += segment.rows * segment.bytes;
  }
  std::ranges::stable_sort(parts_, {}, [](const auto& part) { return part.first.address; });
}

void Sweep::gather() const {
  for (const auto& [segment, buffer] : parts_) copy_rows(segment, buffer);
}

void Sweep::scatter() const {
  for (const auto& [segment, buffer] : parts_) copy_rows<const char>(segment, buffer);
}

Segment Chunks::take_one(std::size_t most) {
  Segment& rest = segments_[next_];
  Segment taken{rest.address + used_, std::min(rest.bytes - used_, most), 1, rest.stride};
  if (taken.bytes == rest.bytes && rest.rows > 1)
    taken.rows = std::min(rest.rows, most / rest.bytes);
  used_ += taken.bytes;
  if (used_ < rest.bytes) return taken;
  used_ = 0;
  rest.rows -= taken.rows;
  if (rest.rows == 0)
    ++next_;
  else
    rest.address = rest.row(taken.rows);
  return taken;
}

std::vector<Segment> Chunks::take(std::size_t most) {
  std::vector<Segment> chunk;
  while (most > 0 && !empty()) {
    const Segment& taken = chunk.emplace_back(take_one(most));
    most -= taken.rows * taken.bytes;
  }
  return chunk;
}

}  // namespace toroid::runtime
