#include <catch2/catch.hpp>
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

TEST_CASE("text that is not a set is refused") {
  for (const char* text :
       {"[x0]", "[x0] : x1 >= 0", "[x0] : x0", "[x0] : x0 >= q", "[x0] : lo7 >= 0"})
    CHECK_THROWS_AS(parse_piece(text, {}), std::invalid_argument);
}

TEST_CASE("blocks cover an axis once, for any size and number of ranks") {
  const Region region = region_of({"size n", "plan p", "phase parallel tile=0 folded=0",
                                   "work picoseconds=1 [x0] : x0 >= 3, x0 <= n + 2"});
  for (const long size : {1, 2, 7, 60, 1001})
    for (const int ranks : {2, 3, 7, 9}) {
      const Folding folding(region.plans[0], with_size(size), {ranks, 1});
      long next = 3;
      for (int rank = 0; rank < ranks; ++rank) {
        const Range block = folding.block(0, rank).sides[0];
        REQUIRE(block.lo == next);
        REQUIRE(std::abs(block.size() - size / ranks) <= 1);
        next += block.size();
      }
      REQUIRE(next == size + 3);
    }
}

TEST_CASE("the blocks of a triangle have equal work") {
  const Region region =
      region_of({"size n", "plan p", "phase parallel tile=0 folded=0",
                 "work picoseconds=1 [x0, x1] : x0 >= 1, x0 <= n, x1 >= 1, x1 <= x0"});
  const Folding folding(region.plans[0], with_size(1000), {4, 1});
  for (int rank = 0; rank < 4; ++rank) {
    const Range block = folding.block(0, rank).sides[0];
    CHECK(static_cast<double>((block.lo + block.hi) * block.size()) / 2 ==
          Approx(500'500.0 / 4).epsilon(0.02));
  }
}

TEST_CASE("finding partners takes steps in proportion to their number, not to the grid") {
  const Region region = region_of({"plan p"});
  const Folding folding(region.plans[0], {}, {256, 256});
  int tests = 0;
  const std::vector<int> found = folding.find_ranks([&](const Patch& patch) {
    ++tests;
    return !intersection(patch[0], {100, 101}).empty() && !intersection(patch[1], {7, 7}).empty();
  });
  CHECK(found == std::vector{100 * 256 + 7, 101 * 256 + 7});
  CHECK(tests < 70);
}

}  // namespace toroid::plan
