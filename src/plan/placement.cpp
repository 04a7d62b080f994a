#include "plan/placement.h"

#include <algorithm>
#include <numeric>

namespace toroid::plan {
namespace {

long coordinate_of(const Placement& placement, int dimension, const Cell& cell) {
  const Placement::Rule& rule = placement.rules[dimension];
  return modulo(std::inner_product(cell.begin(), cell.end(), rule.pattern.begin(), rule.offset),
                placement.span(dimension) * rule.held) /
         rule.held;
}

/// The last axis that `rule` involves, or -1.
int last_axis(const Placement::Rule& rule) {
  int axis = kGridDimensions - 1;
  while (axis >= 0 && rule.pattern[axis] == 0) --axis;
  return axis;
}

/// Visits the values within one period that `axis` may have at `at`, given the earlier axes of
/// `cell`. A rule that can be solved for it saves trying them all.
template <typename Visit>
void try_values(const Placement& placement, const Position& at, const Cell& cell, int axis,
                const Visit& visit) {
  const long period = placement.period(axis);
  for (int dimension = 0; dimension < kGridDimensions; ++dimension) {
    const Placement::Rule& rule = placement.rules[dimension];
    if (last_axis(rule) != axis || std::abs(rule.pattern[axis]) != 1 ||
        placement.span(dimension) * rule.held != period)
      continue;
    const long rest =
        std::inner_product(cell.begin(), cell.begin() + axis, rule.pattern.begin(), rule.offset);
    for (long part = 0; part < rule.held; ++part)
      visit(modulo(rule.pattern[axis] * (at[dimension] * rule.held + part - rest), period));
    return;
  }
  for (long value = 0; value < period; ++value) visit(value);
}

void add_first_cells(const Placement& placement, const Position& at, Cell cell, int axis,
                     std::vector<Cell>& cells) {
  for (int dimension = 0; dimension < kGridDimensions; ++dimension) {
    const Placement::Rule& rule = placement.rules[dimension];
    if (last_axis(rule) == axis - 1 &&
        coordinate_of(placement, dimension, cell) != at[dimension] % placement.span(dimension))
      return;
  }
  if (axis == std::ssize(placement.axes)) {
    cells.push_back(cell);
    return;
  }
  try_values(placement, at, cell, axis, [&](long value) {
    cell[axis] = value;
    add_first_cells(placement, at, cell, axis + 1, cells);
  });
}

}  // namespace

Range even_part(Range range, long index, long count) {
  const auto start = [&](long part) {
    return range.lo +
           static_cast<long>((static_cast<__int128_t>(range.size()) * part + count - 1) / count);
  };
  return {start(index), start(index + 1) - 1};
}

Cuts::Cuts(std::vector<long> starts)
    : range_{starts.front(), starts.back() - 1}, starts_(std::move(starts)) {}

Cuts Cuts::even(Range range, long count) {
  std::vector<long> starts(count + 1);
  for (long at = 0; at <= count; ++at) starts[at] = even_part(range, at, count).lo;
  return Cuts(std::move(starts));
}

long Cuts::count() const {
  return size_ > 0 ? (range_.size() + size_ - 1) / size_ : std::max(std::ssize(starts_) - 1, 0L);
}

Range Cuts::span(Range cells) const {
  if (size_ == 0) return {starts_[cells.lo], starts_[cells.hi + 1] - 1};
  return {range_.lo + cells.lo * size_,
          std::min(range_.hi, range_.lo + (cells.hi + 1) * size_ - 1)};
}

long Cuts::cell_of(long point) const {
  return size_ > 0 ? (point - range_.lo) / size_
                   : std::ranges::upper_bound(starts_, point) - starts_.begin() - 1;
}

long Cuts::points_in(long first, long period, Range range) const {
  range = intersection(range, range_);
  if (range.empty()) return 0;
  if (size_ > 0) {
    const auto before = [&](long point) {
      const long offset = point - range_.lo;
      const long round = period * size_;
      return offset / round * size_ + std::clamp(offset % round - first * size_, 0L, size_);
    };
    return before(range.hi + 1) - before(range.lo);
  }
  long points = 0;
  for (long cell = first; cell < count(); cell += period)
    points += intersection(span({cell, cell}), range).size();
  return points;
}

Seating::Seating(Grid grid, std::vector<int> ranks) : grid_(grid) {
  if (std::ranges::is_sorted(ranks)) return;
  std::vector<int> places(ranks.size());
  for (int place = 0; place < std::ssize(ranks); ++place) places[ranks[place]] = place;
  labels_ = std::make_shared<Labels>(Labels{std::move(ranks), std::move(places)});
}

std::vector<int> Seating::line(Position at, unsigned along) const {
  std::array<Range, kGridDimensions> sides;
  for (int dimension = 0; dimension < kGridDimensions; ++dimension)
    sides[dimension] = (along >> dimension & 1U) != 0 ? Range{0, grid_.side(dimension) - 1}
                                                      : Range{at[dimension], at[dimension]};
  std::vector<int> ranks;
  for (at[2] = sides[2].lo; at[2] <= sides[2].hi; ++at[2])
    for (at[0] = sides[0].lo; at[0] <= sides[0].hi; ++at[0])
      for (at[1] = sides[1].lo; at[1] <= sides[1].hi; ++at[1]) ranks.push_back(rank_at(at));
  return ranks;
}

bool operator==(const Seating& left, const Seating& right) {
  return left.grid_ == right.grid_ &&
         (left.labels_ == right.labels_ ||
          (left.labels_ && right.labels_ && left.labels_->ranks == right.labels_->ranks));
}

void Placement::fold(int side, Cuts cuts, int dimension) {
  rules[dimension].pattern[axes.size()] = 1;
  axes.push_back({side, std::move(cuts)});
}

Box Placement::block(const Cell& cell) const {
  Box box;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    box.sides[axes[axis].side] = axes[axis].cuts.cell(cell[axis]);
    box.empty = box.empty || box.sides[axes[axis].side].empty();
  }
  return box;
}

Cell Placement::cell_at(const long* point) const {
  Cell cell{};
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    cell[axis] = axes[axis].cuts.cell_of(point[axes[axis].side]);
  return cell;
}

int Placement::owner(const Cell& cell, int near) const {
  Position at = seating.position_of(near);
  for (int dimension = 0; dimension < kGridDimensions; ++dimension)
    at[dimension] += coordinate_of(*this, dimension, cell) - at[dimension] % span(dimension);
  return seating.rank_at(at);
}

std::vector<int> Placement::owners(const Cell& cell) const {
  std::vector<int> ranks;
  Position at{};
  for (at[2] = coordinate_of(*this, 2, cell); at[2] < seating.grid().layers; at[2] += span(2))
    for (at[0] = coordinate_of(*this, 0, cell); at[0] < seating.grid().rows; at[0] += span(0))
      for (at[1] = coordinate_of(*this, 1, cell); at[1] < seating.grid().columns; at[1] += span(1))
        ranks.push_back(seating.rank_at(at));
  return ranks;
}

bool Placement::is_first_copy(int rank) const {
  const Position at = seating.position_of(rank);
  return at[0] < span(0) && at[1] < span(1) && at[2] < span(2);
}

long Placement::period(std::size_t axis) const {
  long cells = 1;
  for (int dimension = 0; dimension < kGridDimensions; ++dimension) {
    // The search for a plan asks this so often that the divisions matter.
    const long factor = std::abs(rules[dimension].pattern[axis]);
    if (factor == 0) continue;
    long own = span(dimension) * rules[dimension].held;
    if (factor > 1) own /= std::gcd(own, factor);
    if (own != cells) cells = cells == 1 ? own : std::lcm(cells, own);
  }
  return cells;
}

std::vector<Cell> Placement::first_cells_of(int rank) const {
  std::vector<Cell> cells;
  add_first_cells(*this, seating.position_of(rank), {}, 0, cells);
  return cells;
}

std::vector<Cell> Placement::cells_of(int rank) const {
  std::vector<Cell> cells = first_cells_of(rank);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const long step = period(axis);
    std::vector<Cell> repeated;
    for (Cell cell : cells)
      for (; cell[axis] < axes[axis].cuts.count(); cell[axis] += step)
        if (!axes[axis].cuts.cell(cell[axis]).empty()) repeated.push_back(cell);
    cells = std::move(repeated);
  }
  std::ranges::sort(cells);
  return cells;
}

std::vector<Cell> Placement::find_cells(const Matcher& matches) const {
  return *find_few_cells(matches, SIZE_MAX);
}

std::optional<std::vector<Cell>> Placement::find_few_cells(const Matcher& matches,
                                                           std::size_t most) const {
  using Patch = std::array<Range, kGridDimensions>;
  std::vector<Patch> open{{Range{0, 0}, Range{0, 0}, Range{0, 0}}};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].cuts.count() == 0) return std::vector<Cell>{};
    open.front()[axis].hi = axes[axis].cuts.count() - 1;
  }
  std::vector<Cell> cells;
  while (!open.empty()) {
    std::erase_if(open, [&](const Patch& patch) {
      Box box;
      for (std::size_t axis = 0; axis < axes.size(); ++axis)
        box.empty |= (box.sides[axes[axis].side] = axes[axis].cuts.span(patch[axis])).empty();
      return box.empty || !matches(box);
    });
    if (open.size() > most) return {};
    std::vector<Patch> halves;
    for (const Patch& patch : open) {
      const auto longest = std::ranges::max_element(patch, {}, &Range::size) - patch.begin();
      if (patch[longest].size() == 1) cells.push_back({patch[0].lo, patch[1].lo, patch[2].lo});
      for (long half = 0; half < 2 && patch[longest].size() > 1; ++half)
        halves.emplace_back(patch)[longest] = even_part(patch[longest], half, 2);
    }
    open = std::move(halves);
  }
  std::ranges::sort(cells);
  return cells;
}

double Placement::volume_of(int rank, const Box& box, int dimensions) const {
  double volume = 0;
  for (const Cell& first : first_cells_of(rank)) {
    Box counts = box;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      Range& side = counts.sides[axes[axis].side];
      side = {1, axes[axis].cuts.points_in(first[axis], period(axis), side)};
    }
    volume += counts.volume(dimensions);
  }
  return volume;
}

}  // namespace toroid::plan
