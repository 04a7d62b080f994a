#include "plan/set.h"

#include <algorithm>
#include <optional>

namespace toroid::plan {
namespace {

using Wide = __int128_t;
using Ranges = std::array<Range, kMaxCoordinates>;

Wide known_part(const Constraint& constraint, const Symbols& symbols) {
  Wide sum = constraint.constant;
  for (const Term& term : constraint.symbols) sum += Wide{term.factor} * symbols[term.position];
  return sum;
}

bool conditions_hold(const Piece& piece, const Symbols& symbols) {
  return std::ranges::all_of(
      piece.conditions, [&](const Constraint& condition) { return is_met(condition, symbols); });
}

long floor_divide(Wide value, long divisor) {
  if (divisor != 1) value = (value < 0 ? value - divisor + 1 : value) / divisor;
  return static_cast<long>(std::clamp<Wide>(value, -kUnbounded, kUnbounded));
}

/// Narrows `range` to the values that meet `constraint` for some, or for all, points of `outer`.
void narrow(Range& range, const Constraint& constraint, const Symbols& symbols, const Ranges& outer,
            bool for_all) {
  Wide rest = known_part(constraint, symbols);
  for (const Term& term : constraint.coordinates)
    rest += Wide{term.factor} *
            ((term.factor > 0) != for_all ? outer[term.position].hi : outer[term.position].lo);
  if (constraint.factor > 0)
    range.lo = std::max(range.lo, -floor_divide(rest, constraint.factor));
  else
    range.hi = std::min(range.hi, floor_divide(rest, -constraint.factor));
}

/// The values in `within` that coordinate `level` can have while the earlier ones are in `outer`.
Range range_within(const Piece& piece, std::size_t level, const Symbols& symbols,
                   const Ranges& outer, const Box& within) {
  const std::size_t side = level - piece.hidden;
  Range range = side < within.sides.size() ? within.sides[side] : Range{};
  for (const Constraint& constraint : piece.bounds[level])
    narrow(range, constraint, symbols, outer, false);
  return range;
}

void scan(const Piece& piece, std::size_t level, const Symbols& symbols, Ranges& outer,
          const Box& within, const RunVisitor& visit) {
  const Range range = level < piece.bounds.size()
                          ? range_within(piece, level, symbols, outer, within)
                          : Range{0, 0};
  if (range.empty()) return;
  if (level + (piece.dimensions() > 0 ? 1 : 0) == piece.bounds.size()) {
    outer[level] = range;
    std::array<long, kMaxCoordinates> point{};
    for (int at = 0; at < piece.dimensions(); ++at) point[at] = outer[piece.hidden + at].lo;
    visit(point.data(), range.size());
    return;
  }
  for (long value = range.lo; value <= range.hi; ++value) {
    outer[level] = {value, value};
    scan(piece, level + 1, symbols, outer, within, visit);
  }
}

/// The earlier coordinate that does most to keep coordinate `level` from having all of `range`
/// throughout `outer`, if any does.
std::optional<int> shaping_coordinate(const Piece& piece, std::size_t level, const Symbols& symbols,
                                      const Ranges& outer, Range range) {
  for (const Constraint& constraint : piece.bounds[level]) {
    Range always = range;
    narrow(always, constraint, symbols, outer, true);
    if (always != range)
      return std::ranges::max(constraint.coordinates, {},
                              [&](const Term& term) { return outer[term.position].size(); })
          .position;
  }
  return {};
}

std::array<Range, 2> halves_of(Range whole) {
  const long middle = whole.lo + whole.size() / 2;
  return {{{whole.lo, middle - 1}, {middle, whole.hi}}};
}

/// Halves the box of the earlier coordinates until the range of the next is the same all over it.
void scan_boxes(const Piece& piece, std::size_t level, const Symbols& symbols, Ranges& outer,
                const Box& within, const BoxVisitor& visit) {
  if (level == piece.bounds.size()) {
    visit(outer.data() + piece.hidden);
    return;
  }
  const Range range = outer[level] = range_within(piece, level, symbols, outer, within);
  if (range.empty()) return;
  const std::optional<int> shaping = shaping_coordinate(piece, level, symbols, outer, range);
  if (!shaping) {
    scan_boxes(piece, level + 1, symbols, outer, within, visit);
    return;
  }
  const Range whole = outer[*shaping];
  for (const Range half : halves_of(whole)) {
    outer[*shaping] = half;
    scan_boxes(piece, level, symbols, outer, within, visit);
  }
  outer[*shaping] = whole;
}

/// Whether a later coordinate's number of values can depend on coordinate `level`.
bool shapes_later(const Piece& piece, std::size_t level) {
  return std::any_of(piece.bounds.begin() + static_cast<std::ptrdiff_t>(level) + 1,
                     piece.bounds.end(), [&](const auto& constraints) {
                       return std::ranges::any_of(constraints, [&](const Constraint& constraint) {
                         return std::ranges::count(constraint.coordinates, static_cast<int>(level),
                                                   &Term::position) > 0;
                       });
                     });
}

double sampled_volume(const Piece& piece, std::size_t level, const Symbols& symbols, Ranges& outer,
                      const Box& within, int splits) {
  if (level == piece.bounds.size()) return 1;
  const Range range = range_within(piece, level, symbols, outer, within);
  if (range.empty()) return 0;
  const auto at = [&](double share, int splits_left) {
    const long value = range.lo + static_cast<long>(share * static_cast<double>(range.size()));
    outer[level] = {value, value};
    return sampled_volume(piece, level + 1, symbols, outer, within, splits_left);
  };
  // Gauss's two points are exact for the cubics that triangular nests give.
  constexpr double kGaussPoint = 0.2113;
  const bool splits_here = splits > 0 && range.size() > 1 && shapes_later(piece, level);
  return static_cast<double>(range.size()) *
         (splits_here ? (at(kGaussPoint, splits - 1) + at(1 - kGaussPoint, splits - 1)) / 2
                      : at(0.5, splits));
}

}  // namespace

Range intersection(Range left, Range right) {
  return {std::max(left.lo, right.lo), std::min(left.hi, right.hi)};
}

Range hull(Range left, Range right) {
  if (left.empty() || right.empty()) return left.empty() ? right : left;
  return {std::min(left.lo, right.lo), std::max(left.hi, right.hi)};
}

double Box::volume(int dimensions) const {
  double points = empty ? 0 : 1;
  for (int at = 0; at < dimensions; ++at) points *= static_cast<double>(sides[at].size());
  return points;
}

Box intersection(const Box& left, const Box& right) {
  Box both{{}, left.empty || right.empty};
  for (std::size_t at = 0; at < both.sides.size(); ++at)
    both.empty |= (both.sides[at] = intersection(left.sides[at], right.sides[at])).empty();
  return both;
}

Box hull(const Box& left, const Box& right) {
  if (left.empty || right.empty) return left.empty ? right : left;
  Box both;
  for (std::size_t at = 0; at < both.sides.size(); ++at)
    both.sides[at] = hull(left.sides[at], right.sides[at]);
  return both;
}

void Symbols::set_block(int first, const Box& block) {
  for (int axis = 0; axis < 3; ++axis) {
    values_[first + 2 * axis] = block.sides[axis].lo;
    values_[first + 2 * axis + 1] = block.sides[axis].hi;
  }
}

Box bounding_box(const Piece& piece, const Symbols& symbols, const Box& within) {
  if (within.empty || !conditions_hold(piece, symbols)) return kNoBox;
  Ranges ranges;
  for (std::size_t level = 0; level < piece.bounds.size(); ++level) {
    ranges[level] = range_within(piece, level, symbols, ranges, within);
    if (ranges[level].empty()) return kNoBox;
  }
  Box box;
  std::copy_n(ranges.begin() + piece.hidden,
              std::min<std::size_t>(piece.dimensions(), box.sides.size()), box.sides.begin());
  return box;
}

void for_each_run(const Piece& piece, const Symbols& symbols, const RunVisitor& visit,
                  const Box& within) {
  Ranges outer;
  if (!within.empty && conditions_hold(piece, symbols))
    scan(piece, 0, symbols, outer, within, visit);
}

void for_each_box(const Piece& piece, const Symbols& symbols, const BoxVisitor& visit,
                  const Box& within) {
  Ranges outer;
  if (!within.empty && conditions_hold(piece, symbols))
    scan_boxes(piece, 0, symbols, outer, within, visit);
}

bool mentions(const Constraint& constraint, int first, int end) {
  return std::ranges::any_of(constraint.symbols, [&](const Term& term) {
    return first <= term.position && term.position < end;
  });
}

bool is_bounded_by(const Piece& piece, int first, int end) {
  return std::ranges::any_of(piece.bounds, [&](const std::vector<Constraint>& bounds) {
    return std::ranges::any_of(
        bounds, [&](const Constraint& bound) { return mentions(bound, first, end); });
  });
}

bool is_met(const Constraint& condition, const Symbols& symbols) {
  return known_part(condition, symbols) >= 0;
}

// The path takes upper and lower halves in turn, which keeps it away from corners.
double estimate_boxes(const Piece& piece, const Symbols& symbols) {
  if (!conditions_hold(piece, symbols)) return 0;
  Ranges outer;
  double boxes = 1;
  bool takes_upper = false;
  for (std::size_t level = 0; level < piece.bounds.size();) {
    const Range range = outer[level] = range_within(piece, level, symbols, outer, {});
    if (range.empty()) break;
    if (const auto shaping = shaping_coordinate(piece, level, symbols, outer, range)) {
      outer[*shaping] = halves_of(outer[*shaping]).at(takes_upper ? 1 : 0);
      takes_upper = !takes_upper;
      boxes *= 2;
    } else {
      ++level;
    }
  }
  return boxes;
}

double estimate_volume(const Piece& piece, const Symbols& symbols, const Box& within) {
  Ranges outer;
  constexpr int kMaxSplits = 4;
  return !within.empty && conditions_hold(piece, symbols)
             ? sampled_volume(piece, 0, symbols, outer, within, kMaxSplits)
             : 0;
}

}  // namespace toroid::plan
