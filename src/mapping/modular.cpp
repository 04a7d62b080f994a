#include "mapping/modular.h"

#include <algorithm>

namespace toroid {
namespace {

bool moves_little(const poly::Matrix& inverse, const std::vector<poly::Matrix>& accesses) {
  poly::Row time;
  for (const poly::Row& row : inverse) time.push_back(row.front());
  return poly::length_of(time) == 1 && std::abs(poly::determinant(inverse)) == 1 &&
         std::ranges::all_of(accesses, [&](const poly::Matrix& access) {
           const std::optional<Layout> layout = derive_layout(access, inverse);
           return layout && poly::length_of(layout->move) <= 1;
         });
}

}  // namespace

std::optional<Layout> derive_layout(const poly::Matrix& access, const poly::Matrix& inverse) {
  if (access.size() + 1 != inverse.size()) return {};
  poly::Matrix space;
  poly::Row time;
  for (const poly::Row& row : poly::multiply(access, inverse)) {
    time.push_back(row.front());
    space.emplace_back(row.begin() + 1, row.end());
  }
  const std::optional<poly::Matrix> pattern = poly::inverse(space);
  if (!pattern) return {};
  Layout layout{*pattern, {}};
  for (const poly::Row& row : *pattern) layout.move.push_back(-poly::dot(row, time));
  return layout;
}

std::optional<std::pair<poly::Row, poly::Row>> find_collision(isl::ctx context,
                                                              const poly::Matrix& transform,
                                                              const poly::Row& extents,
                                                              const poly::Row& moduli) {
  const int loops = static_cast<int>(extents.size());
  isl::set box = poly::universe(context, loops);
  for (int loop = 0; loop < loops; ++loop)
    box = box.intersect(poly::variable(box, loop).ge_set(poly::constant(box, 0)))
              .intersect(poly::variable(box, loop).lt_set(poly::constant(box, extents[loop])));
  std::vector<isl::pw_aff> image;
  for (std::size_t row = 0; row < transform.size(); ++row) {
    isl::aff sum = poly::constant(box, 0);
    for (int loop = 0; loop < loops; ++loop)
      sum = sum.add(poly::variable(box, loop).scale(transform[row][loop]));
    image.emplace_back(sum.mod(moduli[row]));
  }
  const isl::map mapping = poly::graph(box, image);
  const isl::map collisions = mapping.apply_range(mapping.reverse()).subtract(box.identity());
  if (collisions.is_empty()) return {};
  const isl::multi_val point = collisions.wrap().sample_point().multi_val();
  std::pair<poly::Row, poly::Row> pair;
  for (int at = 0; at < 2 * loops; ++at)
    (at < loops ? pair.first : pair.second).push_back(poly::to_integer(point.at(at)));
  return pair;
}

std::vector<poly::Matrix> search_mappings(std::size_t loops,
                                          const std::vector<poly::Matrix>& accesses,
                                          const RowFilter& filter) {
  const poly::Matrix rows = poly::small_rows(loops, 1);
  std::vector<poly::Matrix> found;
  poly::Matrix inverse;
  const std::function<void()> extend = [&] {
    if (inverse.size() == loops) {
      if (moves_little(inverse, accesses)) found.push_back(inverse);
      return;
    }
    for (const poly::Row& row : rows) {
      if (!filter(inverse.size(), row)) continue;
      inverse.push_back(row);
      extend();
      inverse.pop_back();
    }
  };
  extend();
  return found;
}

std::string direction_of(const poly::Row& move) {
  const std::size_t along = poly::pivot_of(move);
  if (along == move.size()) return "stays";
  if (along == 0) return move[along] < 0 ? "north" : "south";
  return move[along] < 0 ? "west" : "east";
}

}  // namespace toroid
