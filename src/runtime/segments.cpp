#include "runtime/segments.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace toroid::runtime {
namespace {

/// The processor fetches ahead by itself only within a page, and a column has few rows on each.
/// Past the end of a column, the next one usually follows.
constexpr std::ptrdiff_t kRowsAhead = 128;

enum class Way : bool { IntoBuffers, IntoRows };

/// Copies between each part's rows and its buffer, row by row. Requires: the parts have one shape,
/// and begin within a stride of each other.
template <Way kWay, std::size_t kParts>
void copy_rows(const std::array<Sweep::Part, kParts>& parts) {
  const auto loop = [&](auto bytes) {
    // Copies of its own stay in registers, though the stores may alias anything.
    const std::array<Sweep::Part, kParts> own = parts;
    const Segment& shape = own.front().segment;
    for (std::size_t at = 0; at < shape.rows; ++at) {
      const std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(at) * shape.stride;
#pragma GCC unroll 2
      for (const auto& [segment, buffer] : own) {
        char* const row = segment.address + offset;
        if (bytes <= sizeof(double))
          __builtin_prefetch(row + kRowsAhead * shape.stride, kWay == Way::IntoRows);
        if constexpr (kWay == Way::IntoRows)
          std::memcpy(row, buffer + at * bytes, bytes);
        else
          std::memcpy(buffer + at * bytes, row, bytes);
      }
    }
  };
  // For a single number, a call of memcpy would cost more than the copy.
  const std::size_t bytes = parts.front().segment.bytes;
  if (bytes == sizeof(double))
    loop(std::integral_constant<std::size_t, sizeof(double)>{});
  else if (bytes == sizeof(float))
    loop(std::integral_constant<std::size_t, sizeof(float)>{});
  else
    loop(bytes);
}

/// Returns the end of what it has used of `buffer`.
template <Way kWay>
char* copy_rows(const Segment& segment, char* buffer) {
  copy_rows<kWay, 1>({{{segment, buffer}}});
  return buffer + segment.rows * segment.bytes;
}

/// Whether the rows of `second` lie between those of `first`.
bool interleave(const Segment& first, const Segment& second) {
  return first.bytes == second.bytes && first.rows == second.rows &&
         first.stride == second.stride && second.address < first.row(1);
}

template <Way kWay>
void copy_parts(const std::vector<Sweep::Part>& parts) {
  for (auto next = parts.begin(); next != parts.end(); ++next)
    if (const Sweep::Part& first = *next;
        next + 1 != parts.end() && interleave(first.segment, next[1].segment))
      copy_rows<kWay, 2>({first, *++next});
    else
      copy_rows<kWay, 1>({first});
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
      row = copy_rows<Way::IntoBuffers>(source.take_one(end - row), row);
  });
}

void gather(char* buffer, const std::vector<Segment>& segments) {
  for (const Segment& segment : segments) buffer = copy_rows<Way::IntoBuffers>(segment, buffer);
}

void scatter(const std::vector<Segment>& segments, const char* buffer) {
  char* next = const_cast<char*>(buffer);
  for (const Segment& segment : segments) next = copy_rows<Way::IntoRows>(segment, next);
}

void Sweep::add(const std::vector<Segment>& segments, char* buffer) {
  for (const Segment& segment : segments) {
    parts_.push_back({segment, buffer});
    buffer += segment.rows * segment.bytes;
  }
  std::ranges::stable_sort(parts_, {}, [](const auto& part) { return part.segment.address; });
}

void Sweep::gather() const { copy_parts<Way::IntoBuffers>(parts_); }

void Sweep::scatter() const { copy_parts<Way::IntoRows>(parts_); }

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
