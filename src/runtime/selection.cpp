#include "runtime/selection.h"

#include <algorithm>
#include <numeric>

namespace toroid::runtime {

using plan::Range;

void Selection::add(const plan::Piece& piece, const plan::Symbols& symbols) {
  const auto add_box = [&](const Range* sides) {
    for (int side = 0; side < sides_; ++side)
      ranges_.push_back(side < piece.dimensions() ? sides[side] : Range{0, 0});
    is_hole_.push_back(false);
  };
  plan::for_each_box(piece, symbols, add_box, box_);
}

void Selection::remove(const Selection& other) {
  for (long box = 0; box < std::ssize(other.is_hole_); ++box) {
    if (other.is_hole_[box]) continue;
    std::copy_n(other.ranges_.begin() + box * sides_, sides_, std::back_inserter(ranges_));
    is_hole_.push_back(true);
  }
}

// A sweep along `side`, from one edge of a box to the next.
std::vector<Selection::Slab> Selection::slabs_of(std::vector<std::size_t> boxes, int side) const {
  const auto range_of = [&](std::size_t box) { return ranges_[box * sides_ + side]; };
  std::ranges::sort(boxes, {}, [&](std::size_t box) { return range_of(box).lo; });
  const bool is_last = side + 1 == sides_;
  std::vector<Slab> slabs;
  std::vector<std::size_t> open;
  long at = 0;
  for (auto next = boxes.begin(); next != boxes.end() || !open.empty();) {
    if (open.empty()) at = range_of(*next).lo;
    for (; next != boxes.end() && range_of(*next).lo == at; ++next) open.push_back(*next);
    Slab slab{{at, next == boxes.end() ? plan::kUnbounded : range_of(*next).lo - 1}, {}};
    for (const std::size_t box : open) slab.range.hi = std::min(slab.range.hi, range_of(box).hi);
    if (!is_last) slab.inner = slabs_of(open, side + 1);
    const bool is_empty =
        is_last ? std::ranges::any_of(open, [&](std::size_t box) { return is_hole_[box]; })
                : slab.inner.empty();
    at = slab.range.hi + 1;
    std::erase_if(open, [&](std::size_t box) { return range_of(box).hi < at; });
    if (is_empty) continue;
    if (!slabs.empty() && slabs.back().range.hi + 1 == slab.range.lo &&
        slabs.back().inner == slab.inner)
      slabs.back().range.hi = slab.range.hi;
    else
      slabs.push_back(std::move(slab));
  }
  return slabs;
}

void Selection::for_each_rows(bool joins_rows, const RowsVisitor& visit) const {
  std::array<long, TOROID_MAX_RANK> index{};
  const auto walk = [&](const auto& self, const std::vector<Slab>& slabs, int side) -> void {
    for (const auto& [range, inner] : slabs) {
      index[side] = range.lo;
      if (inner.empty()) {
        visit(index.data(), range.size(), 1);
      } else if (joins_rows && side + 2 == sides_ && inner.size() == 1) {
        index[side + 1] = inner.front().range.lo;
        visit(index.data(), inner.front().range.size(), range.size());
      } else {
        for (; index[side] <= range.hi; ++index[side]) self(self, inner, side + 1);
      }
    }
  };
  std::vector<std::size_t> boxes(is_hole_.size());
  std::iota(boxes.begin(), boxes.end(), 0);
  walk(walk, slabs_of(std::move(boxes), 0), 0);
}

void Selection::for_each_run(const plan::RunVisitor& visit) const {
  for_each_rows(false, [&](const long* index, long length, long) { visit(index, length); });
}

void Selection::append_to(std::vector<Segment>& segments, const Storage& storage,
                          const plan::Array& array) const {
  const int last = array.rank() - 1;
  const bool has_even_rows =
      last > array.table_rank() && storage.deals.empty() && storage.view.stride[last] == 1;
  for_each_rows(has_even_rows, [&](const long* index, long length, long rows) {
    if (rows == 1)
      append_run(segments, storage, array, index, length);
    else
      append(segments,
             {address_of(storage, array, index), static_cast<std::size_t>(length * array.bytes),
              static_cast<std::size_t>(rows), storage.view.stride[last - 1] * array.bytes});
  });
}

}  // namespace toroid::runtime
