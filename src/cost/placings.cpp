#include "cost/placings.h"

#include <algorithm>

namespace toroid::cost {
namespace {

using namespace plan;

bool has_copies(const Placement& placement) {
  return std::ranges::any_of(placement.rules,
                             [](const Placement::Rule& rule) { return rule.copies > 1; });
}

/// Whether no rank has two cells along the axis.
bool is_blocked(const Placement& placement, std::size_t axis) {
  return placement.axes[axis].cuts.count() <= placement.period(axis);
}

/// The cuts of an axis with one cell for each rank, with the outer ones extended over `range`.
Cuts covering(const Placement& placement, std::size_t axis, Range range) {
  const Cuts& cuts = placement.axes[axis].cuts;
  range = hull(range, cuts.range());
  std::vector<long> starts(placement.period(axis) + 1, range.hi + 1);
  for (long cell = 0; cell < cuts.count(); ++cell)
    starts[cell] = cell == 0 ? range.lo : cuts.cell(cell).lo;
  return Cuts(starts);
}

/// The placement of a phase with axes in `ranges` under which the anchor's array has `layout`. Only
/// the axis `cyclic` may have several cells for a rank.
std::optional<Placement> following(const Placement& layout, const Anchor& anchor, const Box& ranges,
                                   std::optional<long> cyclic = {}) {
  if (has_copies(layout)) return {};
  Placement placement = layout;
  for (std::size_t axis = 0; axis < layout.axes.size(); ++axis) {
    const long side = anchor.axes[layout.axes[axis].side];
    if (side < 0) return {};
    placement.axes[axis].side = static_cast<int>(side);
    const Range range = layout.axes[axis].cuts.range();
    if (is_blocked(layout, axis))
      placement.axes[axis].cuts = covering(layout, axis, ranges.sides[side]);
    else if (side != cyclic || hull(range, ranges.sides[side]) != range)
      return {};
  }
  return placement;
}

/// An anchor of a modular phase or of one of its homes, whose array has a layout.
struct Anchored {
  const Anchor* anchor;
  const Placement* layout;
};

std::vector<Anchored> anchored_arrays(const Plan& plan, int phase, const Layouts& layouts) {
  std::vector<int> places{phase};
  for (const Operand& operand : plan.phases[phase].operands) places.push_back(operand.home);
  std::vector<Anchored> all;
  for (const int place : places)
    for (const Anchor& anchor : plan.phases[place].anchors)
      if (const auto layout = layouts.find(anchor.array); layout != layouts.end())
        all.insert(anchor.is_written ? all.begin() : all.end(), {&anchor, &layout->second});
  return all;
}

/// The order of ranks in which an array's cells lie on `grid` unskewed, in the order of their axes.
std::optional<Seating> seating_of(const Anchored& array, Grid grid) {
  const Placement& layout = *array.layout;
  std::vector<long> axes = array.anchor->axes;
  std::erase(axes, -1);
  std::ranges::sort(axes);
  std::array<int, kGridDimensions> dimensions{};
  if (has_copies(layout)) return {};
  for (std::size_t axis = 0; axis < layout.axes.size(); ++axis) {
    const auto found = std::ranges::find(axes, array.anchor->axes[layout.axes[axis].side]);
    dimensions[axis] = static_cast<int>(found - axes.begin());
    if (found == axes.end() || layout.period(axis) != grid.side(dimensions[axis])) return {};
  }
  std::vector<int> ranks(grid.size());
  for (int place = 0; place < grid.size(); ++place) {
    Cell cell{};
    for (std::size_t axis = 0; axis < layout.axes.size(); ++axis)
      cell[axis] = grid.position_of(place)[dimensions[axis]];
    ranks[place] = layout.owner(cell, 0);
  }
  return Seating(grid, ranks);
}

/// As one of the phase's arrays is cut along the axis; or else any array with the same range, since
/// the result may meet that one later.
Cuts cuts_like(const std::vector<Anchored>& arrays, const Layouts& layouts, int axis, Range range,
               long cells) {
  const auto suits = [&](const Placement& layout, std::size_t at) {
    return layout.period(at) == cells && is_blocked(layout, at);
  };
  for (const auto& [anchor, layout] : arrays)
    for (std::size_t at = 0; at < layout->axes.size(); ++at)
      if (anchor->axes[layout->axes[at].side] == axis && suits(*layout, at))
        return covering(*layout, at, range);
  for (const auto& [array, layout] : layouts)
    for (std::size_t at = 0; at < layout.axes.size(); ++at)
      if (layout.axes[at].cuts.range() == range && suits(layout, at))
        return covering(layout, at, range);
  return Cuts::even(range, cells);
}

/// A broadcast can start from wherever the pieces are, if that is in the right row or column.
std::optional<Placement> broadcast_source(const Folding& folding, int phase, const Turning& turning,
                                          const Operand& operand, const Layouts& layouts) {
  const std::vector<Anchor>& anchors = folding.plan().phases[operand.home].anchors;
  if (anchors.empty() || operand.axes.size() != 2 || folding.grid().layers > 1 ||
      !layouts.contains(anchors[0].array) || folding.plan().arrays[anchors[0].array].written)
    return {};
  const bool first_rests = turning.turn().inverse[operand.axes[0]].front() == 0;
  const long resting = operand.axes[first_rests ? 0 : 1];
  std::optional<Placement> source =
      following(layouts.at(anchors[0].array), anchors[0], folding.load(phase).range,
                operand.axes[first_rests ? 1 : 0]);
  const Range range = folding.load(phase).range.sides[resting];
  for (int rank = 0; source && rank < folding.grid().size(); ++rank) {
    const Range own =
        intersection(range, source->block(source->first_cells_of(rank).front()).sides[resting]);
    const Range needed = intersection(range, turning.block(rank, 0).sides[resting]);
    if (own != needed && !(own.empty() && needed.empty())) return {};
  }
  return source;
}

Placing placing_of(const Folding& folding, int phase, const Turning& turning,
                   const Layouts& layouts) {
  Placing placing{turning, {{phase, turning.work()}}};
  const std::vector<Operand>& operands = folding.plan().phases[phase].operands;
  for (std::size_t at = 0; at < operands.size(); ++at) {
    const Route& route = turning.turn().routes[at];
    const std::optional<Placement> source =
        route.kind == Route::Kind::Broadcast
            ? broadcast_source(folding, phase, turning, operands[at], layouts)
            : std::nullopt;
    placing.placements[operands[at].home] = source ? *source : turning.home(operands[at], route);
  }
  return placing;
}

/// The step in which rank 0 would use a piece of some moving operand that it has from the start.
long step_at_hand(const Turning& turning, const std::vector<Anchored>& arrays) {
  for (const auto& [anchor, layout] : arrays) {
    if (std::ranges::none_of(anchor->axes, [&](long axis) {
          return axis >= 0 && turning.turn().inverse[axis].front() != 0;
        }))
      continue;
    for (long step = 0; step < turning.steps(); ++step) {
      const Box block = turning.block(0, step);
      Box piece;
      for (std::size_t at = 0; at < anchor->axes.size(); ++at)
        if (anchor->axes[at] >= 0) piece.sides[at] = block.sides[anchor->axes[at]];
      if (layout->volume_of(0, piece, static_cast<int>(anchor->axes.size())) > 0) return step;
    }
  }
  return 0;
}

std::vector<Placing> modular_placings(const Folding& folding, int phase, const Layouts& layouts) {
  const std::vector<Anchored> arrays = anchored_arrays(folding.plan(), phase, layouts);
  const Box& ranges = folding.load(phase).range;
  std::vector<Seating> seatings;
  for (const Anchored& array : arrays)
    if (const auto seating = seating_of(array, folding.grid());
        seating && std::ranges::count(seatings, *seating) == 0)
      seatings.push_back(*seating);
  std::vector<Placing> placings{placing_of(folding, phase, folding.turning(phase), layouts)};
  // On a grid that no array is laid out for, all of them move whichever turn is taken.
  if (seatings.empty() && !arrays.empty()) return placings;
  if (std::ranges::all_of(seatings, &Seating::is_relabelled))
    seatings.emplace(seatings.begin(), folding.grid());

  const Cutter cut = [&](int axis, long cells) {
    return cuts_like(arrays, layouts, axis, ranges.sides[axis], cells);
  };
  for (const Seating& seating : seatings)
    for (const Turn& turn : folding.plan().phases[phase].turns) {
      const Turning turning(turn, seating, ranges, cut);
      placings.push_back(placing_of(folding, phase, turning, layouts));
      if (!std::ranges::all_of(turn.routes,
                               [](const Route& route) { return route.kind == Route::Kind::Shift; }))
        continue;
      if (const long start = step_at_hand(turning, arrays); start != 0)
        placings.push_back(
            placing_of(folding, phase, Turning(turn, seating, ranges, cut, start), layouts));
    }
  return placings;
}

}  // namespace

std::vector<Placing> placings_of(const Folding& folding, int phase, const Layouts& layouts,
                                 const std::multimap<int, Placement>& known) {
  const Phase& own = folding.plan().phases[phase];
  if (!own.turns.empty()) return modular_placings(folding, phase, layouts);
  std::vector<Placing> placings{{{}, {{phase, folding.placement(phase)}}}};
  for (const Anchor& anchor : own.anchors)
    for (auto [layout, end] = known.equal_range(anchor.array); layout != end; ++layout)
      if (const auto placement = following(layout->second, anchor, folding.load(phase).range))
        placings.push_back({{}, {{phase, *placement}}});
  return placings;
}

std::optional<Placement> layout_under(const Placement& placement, const Anchor& anchor) {
  Placement layout = placement;
  for (Placement::Axis& axis : layout.axes) {
    const auto subscript = std::ranges::find(anchor.axes, axis.side);
    if (subscript == anchor.axes.end()) return {};
    axis.side = static_cast<int>(subscript - anchor.axes.begin());
  }
  return layout;
}

}  // namespace toroid::cost
