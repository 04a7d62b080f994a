#include "runtime/segments.h"

#include <algorithm>
#include <cstring>

namespace toroid::runtime {
namespace {

/// The processor fetches ahead by itself only within a page, and a column of a matrix has few rows
/// on each.
constexpr std::size_t kRowsAhead = 32;

/// For a single number, a call of memcpy would cost more than the copy. So `copy(row, bytes)` gets
/// the usual sizes as constants.
template <typename Copy>
void copy_rows(const Segment& segment, const Copy& copy) {
  const auto loop = [&](auto bytes) {
    for (std::size_t at = 0; at < segment.rows; ++at) {
      __builtin_prefetch(segment.row(std::min(at + kRowsAhead, segment.rows - 1)));
      copy(segment.row(at), bytes);
    }
  };
  if (segment.bytes == sizeof(double))
    loop(std::integral_constant<std::size_t, sizeof(double)>{});
  else if (segment.bytes == sizeof(float))
    loop(std::integral_constant<std::size_t, sizeof(float)>{});
  else
    loop(segment.bytes);
}

char* gather(char* buffer, Segment segment) {
  copy_rows(segment, [&](const char* row, auto bytes) {
    std::memcpy(buffer, row, bytes);
    buffer += bytes;
  });
  return buffer;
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
      row = gather(row, source.take_one(end - row));
  });
}

void gather(char* buffer, const std::vector<Segment>& segments) {
  for (const Segment& segment : segments) buffer = gather(buffer, segment);
}

void scatter(const std::vector<Segment>& segments, const char* buffer) {
  for (const Segment segment : segments)
    copy_rows(segment, [&](char* row, auto bytes) {
      std::memcpy(row, buffer, bytes);
      buffer += bytes;
    });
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
