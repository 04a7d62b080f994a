#include "plan/turning.h"

#include <algorithm>
#include <numeric>

namespace toroid::plan {
namespace {

/// Panels this wide fill the passes of a register tile. Wider ones only take more memory.
constexpr long kPanelWidth = 500;

/// The one dimension of the grid that an axis follows, if it does not change with time.
std::optional<int> sole_dimension(const std::vector<long>& row) {
  if (row.front() != 0 || std::ranges::count(row, 0) + 1 != std::ssize(row)) return {};
  return static_cast<int>(std::ranges::find_if(row, std::identity{}) - row.begin() - 1);
}

/// How many of `fine` parts go into one of `coarse`.
long scale(long fine, long coarse) { return std::max(1L, fine / coarse); }

/// A loop that is shorter than the torus fills only part of it. The operands are then repeated
/// along their direction, and fewer steps do (Lee and Fortes, equation 13).
long most_copies(long side, long iterations) {
  long copies = std::max(1L, side / std::max(1L, iterations));
  while (side % copies != 0) --copies;
  return copies;
}

bool shifts(const Route& route) {
  return route.kind == Route::Kind::Shift && std::ranges::any_of(route.move, std::identity{});
}

}  // namespace

Turning::Turning(const Turn& turn, Seating seating, const Box& ranges, const Cutter& cut,
                 long start)
    : turn_(&turn), seating_(std::move(seating)), start_(start) {
  const Grid grid = seating_.grid();
  side_ = std::lcm(std::lcm(grid.rows, grid.columns), grid.layers);
  for (std::size_t axis = 0; axis < turn.inverse.size(); ++axis)
    if (turn.allows_copies && grid.rows == grid.columns && turn.inverse[axis].front() != 0)
      copies_ = most_copies(side_, ranges.sides[axis].size());
  steps_ = side_ / grid.layers / copies_;
  for (int axis = 0; axis < std::ssize(turn.inverse); ++axis) {
    const std::optional<int> dimension = sole_dimension(turn.inverse[axis]);
    cells_.push_back(cut(axis, dimension ? grid.side(*dimension) : side_ / copies_));
    panels_.push_back(cells_.back());
    if (turn.inverse[axis].front() == 0 || std::ranges::any_of(turn.routes, shifts)) continue;
    // Broadcasts can take any part of the operands.
    const Range range = ranges.sides[axis];
    steps_ = turn.gathers ? 1 : steps_ * std::max(1L, range.size() / side_ / kPanelWidth);
    if (steps_ * grid.layers != side_) panels_.back() = Cuts::even(range, steps_ * grid.layers);
  }
}

Box Turning::block(int rank, long step) const {
  const Grid grid = seating_.grid();
  const Position at = seating_.position_of(rank);
  Box box;
  for (std::size_t axis = 0; axis < panels_.size(); ++axis) {
    const std::vector<long>& row = turn_->inverse[axis];
    const long count = panels_[axis].count();
    long cell = row.front() * (step + start_ + at[2] * steps_);
    for (int dimension = 0; dimension + 1 < std::ssize(row); ++dimension)
      cell += row[dimension + 1] * at[dimension] * scale(count, grid.side(dimension));
    box.sides[axis] = panels_[axis].cell(modulo(cell, count));
  }
  return box;
}

Placement Turning::work() const {
  Placement placement{seating_};
  for (int dimension = 0; dimension < kGridDimensions; ++dimension) placement.replicate(dimension);
  for (int axis = 0; axis < std::ssize(cells_); ++axis) {
    const std::optional<int> dimension = sole_dimension(turn_->inverse[axis]);
    if (!dimension || std::abs(turn_->inverse[axis][*dimension + 1]) != 1) continue;
    placement.rules[*dimension].copies = 1;
    placement.rules[*dimension].pattern[placement.axes.size()] =
        turn_->inverse[axis][*dimension + 1];
    placement.axes.push_back({axis, cells_[axis]});
  }
  return placement;
}

Placement Turning::home(const Operand& operand, const Route& route) const {
  Placement placement{seating_};
  for (const long axis : operand.axes)
    placement.axes.push_back({static_cast<int>(axis), cells_[axis]});
  for (int dimension = 0; dimension < std::ssize(route.pattern); ++dimension) {
    Placement::Rule& rule = placement.rules[dimension];
    rule.held = side_ / seating_.grid().side(dimension);
    for (std::size_t at = 0; at < operand.axes.size(); ++at)
      rule.pattern[at] =
          route.pattern[dimension][at] * scale(side_ / copies_, cells_[operand.axes[at]].count());
    if (route.move[dimension] != 0) rule.copies = copies_;
    if (route.kind == Route::Kind::Shift)
      rule.offset =
          route.move[dimension] * start_ + (route.move[dimension] > 0 ? rule.held - 1 : 0);
  }
  return placement;
}

long Turning::delay(const Route& route) const {
  return shifts(route) ? side_ / seating_.grid().side(route.dimension()) : steps_;
}

}  // namespace toroid::plan
