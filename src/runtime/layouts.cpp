#include "runtime/layouts.h"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace toroid::runtime {
namespace {

using plan::Cuts;
using plan::Placement;

/// As for the sizes of a region.
constexpr long kMaxExtent = 1L << 48;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

plan::Grid read_grid(const toroid_layout& given, int cut, int ranks) {
  std::array<int, plan::kGridDimensions> sides{};
  std::ranges::copy(given.grid, sides.begin());
  if (sides == std::array{0, 0, 0}) MPI_Dims_create(ranks, std::max(cut, 1), sides.data());
  std::ranges::replace(sides, 0, 1);
  const plan::Grid grid{sides[0], sides[1], sides[2]};
  require(std::ranges::min(sides) > 0 && std::ranges::max(sides) <= ranks &&
              long{grid.rows} * grid.columns <= ranks &&
              long{grid.rows} * grid.columns * grid.layers == ranks,
          "its grid is " + grid.name() + ", but the communicator has " + std::to_string(ranks) +
              " ranks");
  return grid;
}

Placement::Axis* axis_along(Layout& layout, int subscript) {
  const auto axis = std::ranges::find(layout.owners.axes, subscript, &Placement::Axis::side);
  return axis == layout.owners.axes.end() ? nullptr : &*axis;
}

/// Adds the cut of `subscript`, which is the `column`-th that has one.
void add_cut(Layout& layout, const toroid_layout& given, int subscript, int column) {
  const bool has_pattern = std::ranges::any_of(
      given.pattern, [](const auto& row) { return std::ranges::any_of(row, std::identity{}); });
  Placement& owners = layout.owners;
  int side = 0;
  for (int dimension = 0; dimension < plan::kGridDimensions; ++dimension) {
    const int factor =
        has_pattern ? given.pattern[dimension][column] : static_cast<int>(dimension == column);
    if (factor == 0) continue;
    require(side == 0 || side == owners.seating.grid().side(dimension),
            "its pattern mixes sides of the grid that differ in length");
    side = owners.seating.grid().side(dimension);
    if (side == 1) continue;
    owners.rules[dimension].pattern[owners.axes.size()] = factor;
    owners.rules[dimension].offset = given.offset[dimension];
    owners.rules[dimension].copies = 1;
  }
  require(side > 0, "its pattern leaves out dimension " + std::to_string(subscript));
  const toroid_dimension& own = given.dimension[subscript];
  const plan::Range range = layout.extents.sides[subscript];
  if (side > 1)
    owners.axes.push_back(
        {subscript, own.cut == TOROID_BLOCK
                        ? Cuts::even(range, side)
                        : Cuts(range, std::clamp(own.block, 1L, std::max(1L, own.extent)))});
}

}  // namespace

Layout replicated_layout(const plan::Box& extents, int dimensions, int ranks) {
  Layout layout{dimensions, extents, {plan::Seating({ranks})}};
  layout.owners.replicate(0);
  return layout;
}

Layout read_layout(const toroid_layout& given, int ranks) {
  require(given.dimensions >= 0 && given.dimensions <= TOROID_MAX_RANK,
          "it has " + std::to_string(given.dimensions) + " dimensions");
  Layout layout{given.dimensions};
  std::vector<int> cut;
  for (int at = 0; at < given.dimensions; ++at) {
    const toroid_dimension& own = given.dimension[at];
    const std::string name = "its dimension " + std::to_string(at);
    require(own.extent >= 0 && own.extent < kMaxExtent,
            name + " has the extent " + std::to_string(own.extent));
    require(own.block >= 0, name + " has blocks of " + std::to_string(own.block));
    require(static_cast<unsigned>(own.cut) <= TOROID_CYCLIC, name + " has no known cut");
    layout.extents.sides[at] = {0, own.extent - 1};
    layout.extents.empty = layout.extents.empty || own.extent == 0;
    if (own.cut != TOROID_WHOLE) cut.push_back(at);
  }
  require(cut.size() <= plan::kGridDimensions, "more than 3 of its dimensions are cut");
  require(layout.extents.volume(layout.dimensions) < 1e17, "it has too many elements");

  layout.owners.seating = plan::Seating(read_grid(given, static_cast<int>(cut.size()), ranks));
  for (int dimension = 0; dimension < plan::kGridDimensions; ++dimension)
    layout.owners.replicate(dimension);
  for (int column = 0; column < std::ssize(cut); ++column)
    add_cut(layout, given, cut[column], column);

  // The pattern is one to one if it has as many cells as places, and only one in some place.
  long cells = 1;
  for (std::size_t axis = 0; axis < layout.owners.axes.size(); ++axis)
    cells *= layout.owners.period(axis);
  const Placement& owners = layout.owners;
  require(cells == owners.span(0) * owners.span(1) * owners.span(2) &&
              owners.first_cells_of(0).size() == 1,
          "its pattern does not give each rank one cell in turn");
  return layout;
}

toroid_part part_of(const Layout& layout, int rank) {
  toroid_part part{.elements = 1};
  const plan::Cell first = layout.owners.first_cells_of(rank).front();
  for (int at = 0; at < layout.dimensions; ++at) {
    plan::Range own = layout.extents.sides[at];
    part.extent[at] = own.size();
    for (std::size_t axis = 0; axis < layout.owners.axes.size(); ++axis) {
      if (layout.owners.axes[axis].side != at) continue;
      const Cuts& cuts = layout.owners.axes[axis].cuts;
      own = cuts.cell(first[axis]);
      part.period[at] = cuts.size() * layout.owners.period(axis);
      part.extent[at] = cuts.points_in(first[axis], layout.owners.period(axis), cuts.range());
    }
    part.first[at] = own.lo;
    part.block[at] = std::max(1L, own.size());
    part.elements *= part.extent[at];
  }
  return part;
}

std::vector<long> layout_numbers(const toroid_array& array) {
  const toroid_layout& layout = array.layout;
  std::vector<long> numbers{array.element_bytes, layout.dimensions};
  for (const toroid_dimension& own :
       std::span(layout.dimension, std::clamp(layout.dimensions, 0, TOROID_MAX_RANK)))
    numbers.insert(numbers.end(), {own.extent, own.cut, own.cut == TOROID_CYCLIC ? own.block : 0});
  for (int side = 0; side < TOROID_MAX_AXES; ++side) {
    numbers.insert(numbers.end(), {layout.grid[side], layout.offset[side]});
    numbers.insert(numbers.end(), std::begin(layout.pattern[side]), std::end(layout.pattern[side]));
  }
  return numbers;
}

Field view_field(const toroid_array& given, Layout layout, int rank, long offset, long bytes) {
  const toroid_part part = part_of(layout, rank);
  const int dimensions = layout.dimensions;
  Field field{std::move(layout), {.bytes = bytes, .strides = std::vector<long>(dimensions)}};
  if (part.elements == 0) return field;
  require(given.data != nullptr, "it has no data on rank " + std::to_string(rank));

  Storage& storage = field.storage;
  storage.box = field.room = {};
  char* origin = static_cast<char*>(given.data) + offset;
  std::vector<Deal> deals(dimensions);
  long dense = 1;
  for (int at = dimensions - 1; at >= 0; --at) {
    const long stride = given.stride[at] != 0 ? given.stride[at] : dense;
    const long margin = given.margin[at];
    require(margin >= 0 && margin < kMaxExtent,
            "its dimension " + std::to_string(at) + " has the margin " + std::to_string(margin));
    require(stride >= dense || part.extent[at] + margin == 1,
            "its stride along dimension " + std::to_string(at) + " is " + std::to_string(stride) +
                ", but rank " + std::to_string(rank) + " needs at least " + std::to_string(dense));
    dense = std::max(dense, stride * (part.extent[at] + 2 * margin));
    origin += margin * stride * given.element_bytes;
    storage.view.stride[at] = stride * (given.element_bytes / bytes);
    storage.box.sides[at] = {part.first[at], toroid_global_index(&part, at, part.extent[at] - 1)};
    field.room.sides[at] = {storage.box.sides[at].lo - margin, storage.box.sides[at].hi + margin};
    if (part.extent[at] > part.block[at])
      deals[at] = {part.block[at], part.period[at] / part.block[at]};
    else
      origin -= part.first[at] * stride * given.element_bytes;
  }
  storage.view.origin = origin;
  if (std::ranges::any_of(deals, [](const Deal& deal) { return deal.period > 1; }))
    storage.deals = deals;
  return field;
}

void split_run(const Layout& layout, const long* index, long length,
               const std::function<void(const plan::Cell&, const long*, long)>& visit) {
  const std::vector<Placement::Axis>& axes = layout.owners.axes;
  const int last = layout.dimensions - 1;
  if (axes.empty() || axes.back().side != last) {
    visit(layout.owners.cell_at(index), index, length);
    return;
  }
  std::array<long, TOROID_MAX_RANK> point{};
  std::copy_n(index, layout.dimensions, point.begin());
  for (const long end = index[last] + length; point[last] < end;) {
    const plan::Cell cell = layout.owners.cell_at(point.data());
    const long next = std::min(end, axes.back().cuts.cell(cell[axes.size() - 1]).hi + 1);
    visit(cell, point.data(), next - point[last]);
    point[last] = next;
  }
}

bool renumber(const std::vector<std::pair<Layout*, int>>& subscripts) {
  std::optional<std::pair<Cuts, long>> common;
  for (const auto& [layout, subscript] : subscripts) {
    const Placement::Axis* axis = axis_along(*layout, subscript);
    if (axis == nullptr || axis->cuts.size() == 0) return false;
    const std::pair own(axis->cuts, layout->owners.period(axis - layout->owners.axes.data()));
    if (common.value_or(own) != own) return false;
    common = own;
  }
  if (!common) return false;
  const auto& [cuts, period] = *common;
  std::vector<long> starts{0};
  for (long cell = 0; cell < period; ++cell)
    starts.push_back(starts.back() + cuts.points_in(cell, period, cuts.range()));
  for (const auto& [layout, subscript] : subscripts)
    axis_along(*layout, subscript)->cuts = Cuts(starts);
  return true;
}

}  // namespace toroid::runtime
