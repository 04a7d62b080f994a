#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <set>

#include "emit/set_text.h"
#include "plan/folding.h"

namespace toroid::plan {
namespace {

using Point = std::pair<long, long>;

Region region_of(std::initializer_list<std::string_view> lines) {
  return parse_region(std::vector(lines));
}

Symbols with_size(long size) {
  Symbols symbols;
  symbols[0] = size;
  return symbols;
}

std::string random_set(std::mt19937& random) {
  const auto number = [&] { return std::to_string(static_cast<int>(random() % 7) - 3); };
  const auto form = [&] {
    return number() + "i + " + number() + "j + " + number() + "n + " + number();
  };
  const std::string stride =
      random() % 2 == 0 ? " and (" + form() + ") mod 3 <= " + std::to_string(random() % 2) : "";
  return "[n] -> { [i, j] : -4 <= i <= n and -n <= j <= 6 and (" + form() + " >= 0 or " + form() +
         " = 0)" + stride + " }";
}

}  // namespace

TEST_CASE("the runtime scans exactly the points that isl has") {
  const poly::Context context;
  std::mt19937 random(3);
  for (int trial = 0; trial < 150; ++trial) {
    const isl::set set(context.get(), random_set(random));
    const auto size = static_cast<long>(random() % 9);
    CAPTURE(poly::to_string(set), size);
    std::set<Point> expected;
    set.intersect_params(isl::set(context.get(), "[n] -> { : n = " + std::to_string(size) + " }"))
        .foreach_point([&](const isl::point& point) {
          expected.emplace(point.multi_val().at(0).num_si(), point.multi_val().at(1).num_si());
        });
    std::set<Point> scanned;
    for (const std::string& text : set_text(set, Precision::Exact)) {
      const Piece piece = parse_piece(text, {"n"});
      const Box box = bounding_box(piece, with_size(size));
      for_each_run(piece, with_size(size), [&](const long* first, long length) {
        REQUIRE((box.sides[0].lo <= first[0] && first[0] <= box.sides[0].hi &&
                 box.sides[1].lo <= first[1] && first[1] + length <= box.sides[1].hi + 1));
        for (long at = 0; at < length; ++at) scanned.emplace(first[0], first[1] + at);
      });
    }
    REQUIRE(scanned == expected);
  }
}

TEST_CASE("one path of the search tells a box from a triangle and a chessboard") {
  const poly::Context context;
  for (const auto& [shape, least] :
       {std::pair("true", 1), std::pair("i + j >= 1", 1), std::pair("j <= i", 200),
        std::pair("(i + j) mod 2 = 0", 20000)}) {
    CAPTURE(shape);
    const isl::set set(context.get(),
                       std::string("[n] -> { [i, j] : 0 <= i, j < n and ") + shape + " }");
    const Piece piece = parse_piece(set_text(set, Precision::Exact).at(0), {"n"});
    double boxes = 0;
    for_each_box(piece, with_size(200), [&](const Range* /*sides*/) { ++boxes; });
    const double estimate = estimate_boxes(piece, with_size(200));
    CHECK(boxes >= least);
    CHECK((boxes / 5 <= estimate && estimate <= 5 * boxes));
  }
}

TEST_CASE("text that is not a set is refused") {
  for (const char* text :
       {"[x0]", "[x0] : x1 >= 0", "[x0] : x0", "[x0] : x0 >= q", "[x0] : lo7 >= 0"})
    CHECK_THROWS_AS(parse_piece(text, {}), std::invalid_argument);
}

TEST_CASE("blocks cover an axis once, for any size and number of ranks") {
  const Region region =
      region_of({"size n", "plan p", "phase parallel tile=0", "fold 0 dimension=0",
                 "work picoseconds=1 [x0] : x0 >= 3, x0 <= n + 2"});
  for (const long size : {1, 2, 7, 60, 1001})
    for (const int ranks : {2, 3, 7, 9}) {
      const Folding folding(region.plans[0], with_size(size), {{ranks}});
      long next = 3;
      for (int rank = 0; rank < ranks; ++rank)
        for (const Box& block : folding.blocks(0, rank)) {
          REQUIRE(block.sides[0].lo == next);
          REQUIRE(std::abs(block.sides[0].size() - size / ranks) <= 1);
          next += block.sides[0].size();
        }
      REQUIRE(next == size + 3);
    }
}

TEST_CASE("the blocks of a triangle have equal work") {
  const Region region =
      region_of({"size n", "plan p", "phase parallel tile=0", "fold 0 dimension=0",
                 "work picoseconds=1 [x0, x1] : x0 >= 1, x0 <= n, x1 >= 1, x1 <= x0"});
  const Folding folding(region.plans[0], with_size(1000), {{4}});
  for (int rank = 0; rank < 4; ++rank) {
    const Range block = folding.blocks(0, rank).front().sides[0];
    CHECK(static_cast<double>((block.lo + block.hi) * block.size()) / 2 ==
          Approx(500'500.0 / 4).epsilon(0.02));
  }
}

TEST_CASE("finding partners takes steps in proportion to their number, not to the grid") {
  Placement placement{Seating({256, 256})};
  for (const int axis : {0, 1}) placement.fold(axis, Cuts({0, 2559}, 10), axis);
  int tests = 0;
  const std::vector<Cell> found = placement.find_cells([&](const Box& box) {
    ++tests;
    return !intersection(box, {{Range{1009, 1010}, Range{70, 70}}}).empty;
  });
  CHECK(found == std::vector<Cell>{{100, 7}, {101, 7}});
  CHECK(tests < 70);
}

TEST_CASE("a placement's owners, cells and volumes agree") {
  std::mt19937 random(5);
  const auto below = [&](long limit) { return static_cast<long>(random() % limit); };
  for (int trial = 0; trial < 300; ++trial) {
    const Grid grid{1 + static_cast<int>(below(4)), 1 + static_cast<int>(below(4))};
    std::vector<int> ranks(grid.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::ranges::shuffle(ranks, random);
    Placement placement{Seating(grid, ranks)};
    const Range range{-2, below(20)};
    for (const int axis : {0, 1}) {
      placement.axes.push_back(
          {axis, below(2) == 0 ? Cuts(range, 1 + below(4)) : Cuts::even(range, 1 + below(7))});
      placement.rules[axis] = {{below(5) - 2, below(5) - 2}, below(5), 1 + below(3)};
    }
    if (below(4) == 0) placement.replicate(1);
    const Box window{{Range{0, 11}, Range{-1, 7}}};
    for (int rank = 0; rank < grid.size(); ++rank) {
      std::set<Cell> cells;
      double volume = 0;
      for (std::array point{range.lo, range.lo}; point[0] <= range.hi; ++point[0])
        for (point[1] = range.lo; point[1] <= range.hi; ++point[1]) {
          const Cell cell = placement.cell_at(point.data());
          REQUIRE((placement.owner(cell, rank) == rank) ==
                  (std::ranges::count(placement.owners(cell), rank) == 1));
          if (placement.owner(cell, rank) != rank) continue;
          cells.insert(cell);
          volume += intersection(window, {{Range{point[0], point[0]}, Range{point[1], point[1]}}})
                        .volume(2);
        }
      REQUIRE(placement.cells_of(rank) == std::vector(cells.begin(), cells.end()));
      REQUIRE(placement.volume_of(rank, window, 2) == volume);
    }
  }
}

}  // namespace toroid::plan
