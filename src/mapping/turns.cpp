#include "mapping/turns.h"

#include <algorithm>

namespace toroid {
namespace {

using plan::Route;

/// The access function of an array that has a piece for each block of all axes but one.
poly::Matrix access_without(int reused, std::size_t axes) {
  poly::Matrix access;
  for (std::size_t axis = 0; axis < axes; ++axis)
    if (axis != static_cast<std::size_t>(reused)) access.emplace_back(axes)[axis] = 1;
  return access;
}

/// `pieces` gives a piece's block from (t, x). If that does not depend on one coordinate of the
/// rank, all ranks along it need the same piece, which may start on any of them.
std::optional<Route> broadcast_route(poly::Matrix pieces) {
  const std::size_t dimensions = pieces.size();
  std::size_t shared = 0;
  while (shared < dimensions &&
         std::ranges::any_of(pieces, [&](const poly::Row& row) { return row[shared + 1] != 0; }))
    ++shared;
  if (shared == dimensions) return {};
  // With time in place of that coordinate, the piece tells the others.
  for (poly::Row& row : pieces) {
    row[shared + 1] = row.front();
    row.erase(row.begin());
  }
  const std::optional<poly::Matrix> pattern = poly::inverse(pieces);
  if (!pattern) return {};
  Route route{Route::Kind::Broadcast, *pattern, poly::Row(dimensions)};
  route.move[shared] = 1;
  // It starts unskewed, if that gives each rank one piece.
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    poly::Matrix unskewed = *pattern;
    (unskewed[shared] = poly::Row(dimensions))[axis] = 1;
    if (poly::inverse(unskewed)) route.pattern = unskewed;
  }
  return route;
}

std::vector<poly::Matrix> cheapest_inverses(int axes, const RowFilter& filter) {
  std::vector<poly::Matrix> accesses;
  accesses.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) accesses.push_back(access_without(axis, axes));
  return search_mappings(axes, accesses, filter);
}

}  // namespace

std::optional<plan::Turn> derive_turn(const poly::Matrix& inverse,
                                      const std::vector<Reuse>& arrays) {
  plan::Turn turn{inverse};
  for (const Reuse& array : arrays) {
    const poly::Matrix access = access_without(array.axis, inverse.size());
    if (const std::optional<Layout> layout = derive_layout(access, inverse)) {
      turn.routes.push_back({Route::Kind::Shift, layout->pattern, layout->move});
      continue;
    }
    const std::optional<Route> route = broadcast_route(poly::multiply(access, inverse));
    if (!route || array.is_result) return {};
    turn.routes.push_back(*route);
  }
  return turn;
}

plan::Turn skewed_turn(int axes, const std::vector<Reuse>& arrays) {
  const auto filter = [](std::size_t axis, const poly::Row& row) {
    if (axis + 1 == row.size()) return std::ranges::count(row, 0) == 0;
    return row[axis + 1] == 1 && std::ranges::count(row, 0) + 1 == std::ssize(row);
  };
  plan::Turn turn =
      derive_turn(cheapest_inverses(axes, filter).front(), arrays).value_or(plan::Turn{});
  turn.allows_copies = axes == 3;
  return turn;
}

std::map<std::string, std::vector<plan::Turn>> product_turns(const std::vector<Reuse>& arrays,
                                                             bool may_reorder,
                                                             bool takes_any_layout) {
  // The rank at (row, column) keeps its block of the result, and takes the sum in this order.
  const auto with_sum = [&](const poly::Row& sum) {
    return derive_turn({{0, 1, 0}, {0, 0, 1}, sum}, arrays).value_or(plan::Turn{});
  };
  const plan::Turn in_order = with_sum({1, 0, 0});
  std::map<std::string, std::vector<plan::Turn>> turns{{"summa", {in_order}},
                                                       {"allgather", {in_order}}};
  turns["allgather"].front().gathers = true;
  if (!may_reorder) return turns;

  turns["fox"] = {with_sum({1, 1, 0})};
  plan::Turn& layered = turns["dns"].emplace_back(in_order);
  for (std::size_t at = 0; at < arrays.size(); ++at)
    if (arrays[at].is_result) layered.routes[at].kind = Route::Kind::Reduce;

  std::vector<plan::Turn>& shifting = turns["cannon"] = {skewed_turn(3, arrays)};
  if (!takes_any_layout) return turns;
  // Reversing time changes no layout.
  const auto runs_forwards = [](std::size_t, const poly::Row& row) { return row.front() >= 0; };
  for (const poly::Matrix& inverse : cheapest_inverses(3, runs_forwards))
    if (inverse != shifting.front().inverse)
      shifting.push_back(derive_turn(inverse, arrays).value_or(plan::Turn{}));
  return turns;
}

}  // namespace toroid
