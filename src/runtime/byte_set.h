#pragma once

#include <cstdint>
#include <vector>

namespace toroid::runtime {

/// The addresses [begin, end) of rank 0.
struct Interval {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;

  [[nodiscard]] long size() const { return end - begin; }
  [[nodiscard]] bool overlaps(Interval other) const {
    return begin < other.end && other.begin < end;
  }
  [[nodiscard]] bool contains(Interval other) const {
    return begin <= other.begin && other.end <= end;
  }
  friend auto operator<=>(const Interval&, const Interval&) = default;
};

Interval hull(Interval left, Interval right);

inline char* pointer_to(std::intptr_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline Interval interval_at(const volatile void* address, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::intptr_t>(address);
  return {begin, begin + static_cast<std::intptr_t>(bytes)};
}

/// `count` intervals of `bytes` each, one every `stride` bytes.
struct Stripes {
  std::intptr_t begin = 0;
  long bytes = 0;
  long stride = 0;
  long count = 0;
};

/// A set of addresses. Each operation takes time in step with the intervals where both sets lie.
class ByteSet {
 public:
  ByteSet() = default;
  /// They may overlap, and come in any order.
  explicit ByteSet(std::vector<Interval> intervals);

  [[nodiscard]] bool empty() const { return intervals_.empty(); }
  [[nodiscard]] long size() const;
  /// In ascending order. The border of a block is one or two of them.
  [[nodiscard]] std::vector<Stripes> stripes() const;

  friend ByteSet operator|(const ByteSet& left, const ByteSet& right);
  friend ByteSet operator&(const ByteSet& left, const ByteSet& right);
  friend ByteSet operator-(const ByteSet& left, const ByteSet& right);
  friend bool operator==(const ByteSet&, const ByteSet&) = default;

  static ByteSet united(const std::vector<ByteSet>& sets);

 private:
  /// Ascending, and neither empty nor touching.
  std::vector<Interval> intervals_;
};

}  // namespace toroid::runtime
