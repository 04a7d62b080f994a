#include "runtime/byte_set.h"

#include <algorithm>
#include <span>

namespace toroid::runtime {
namespace {

/// Those of `intervals` that reach into `range`.
std::span<const Interval> within(std::span<const Interval> intervals, Interval range) {
  const auto first = std::ranges::upper_bound(intervals, range.begin, {}, &Interval::end);
  return {first, std::ranges::lower_bound(first, intervals.end(), range.end, {}, &Interval::begin)};
}

Interval extent(const std::vector<Interval>& intervals) {
  return intervals.empty() ? Interval{} : Interval{intervals.front().begin, intervals.back().end};
}

}  // namespace

Interval hull(Interval left, Interval right) {
  return {std::min(left.begin, right.begin), std::max(left.end, right.end)};
}

ByteSet::ByteSet(std::vector<Interval> intervals) {
  if (!std::ranges::is_sorted(intervals)) std::ranges::stable_sort(intervals);
  for (const Interval next : intervals) {
    if (!intervals_.empty() && next.begin <= intervals_.back().end)
      intervals_.back().end = std::max(intervals_.back().end, next.end);
    else if (next.size() > 0)
      intervals_.push_back(next);
  }
}

long ByteSet::size() const {
  long bytes = 0;
  for (const Interval interval : intervals_) bytes += interval.size();
  return bytes;
}

std::vector<Stripes> ByteSet::stripes() const {
  std::vector<Stripes> all;
  for (const Interval next : intervals_) {
    Stripes* last = all.empty() || all.back().bytes != next.size() ? nullptr : &all.back();
    if (last != nullptr && last->count == 1) last->stride = next.begin - last->begin;
    if (last != nullptr && next.begin == last->begin + last->count * last->stride)
      ++last->count;
    else
      all.push_back({next.begin, next.size(), 0, 1});
  }
  return all;
}

ByteSet operator|(const ByteSet& left, const ByteSet& right) {
  std::vector<Interval> both(left.intervals_.size() + right.intervals_.size());
  std::ranges::merge(left.intervals_, right.intervals_, both.begin());
  return ByteSet(std::move(both));
}

ByteSet operator&(const ByteSet& left, const ByteSet& right) {
  const std::span<const Interval> first = within(left.intervals_, extent(right.intervals_));
  const std::span<const Interval> second = within(right.intervals_, extent(left.intervals_));
  ByteSet common;
  for (auto one = first.begin(), other = second.begin();
       one != first.end() && other != second.end(); ++(one->end < other->end ? one : other))
    if (one->overlaps(*other))
      common.intervals_.push_back(
          {std::max(one->begin, other->begin), std::min(one->end, other->end)});
  return common;
}

ByteSet operator-(const ByteSet& left, const ByteSet& right) {
  const std::span<const Interval> holes = within(right.intervals_, extent(left.intervals_));
  auto hole = holes.begin();
  ByteSet rest;
  for (auto [begin, end] : left.intervals_) {
    for (; hole != holes.end() && hole->begin < end; ++hole) {
      if (begin < hole->begin) rest.intervals_.push_back({begin, hole->begin});
      begin = std::max(begin, hole->end);
      if (begin > end) break;
    }
    if (begin < end) rest.intervals_.push_back({begin, end});
  }
  return rest;
}

ByteSet ByteSet::united(const std::vector<ByteSet>& sets) {
  std::vector<Interval> all;
  for (const ByteSet& set : sets)
    all.insert(all.end(), set.intervals_.begin(), set.intervals_.end());
  return ByteSet(std::move(all));
}

}  // namespace toroid::runtime
