#include "mapping/modular.h"

#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <set>

namespace toroid {
namespace {

using poly::Matrix;

const Matrix kA{{1, 0, 0}, {0, 0, 1}};
const Matrix kB{{0, 0, 1}, {0, 1, 0}};
const Matrix kC{{1, 0, 0}, {0, 1, 0}};
const Matrix kCannon{{-1, -1, 1}, {1, 0, 0}, {0, 1, 0}};
const Matrix kResultMoves{{1, -1, -1}, {0, 1, 0}, {0, 0, 1}};

Matrix inverse_of(const Matrix& transform) { return poly::inverse(transform).value_or(Matrix{}); }

std::string layout_text(const Matrix& access, const Matrix& transform) {
  const Layout layout = derive_layout(access, inverse_of(transform)).value_or(Layout{});
  return poly::to_string(layout.pattern) + " " + direction_of(layout.move);
}

}  // namespace

TEST_CASE("the solver derives the layouts of Cannon's algorithm") {
  CHECK(layout_text(kA, kCannon) == "[1 0; -1 1] west");
  CHECK(layout_text(kB, kCannon) == "[1 -1; 0 1] north");
  CHECK(layout_text(kC, kCannon) == "[1 0; 0 1] stays");
}

TEST_CASE("the solver derives the layouts of a product whose result moves") {
  CHECK(layout_text(kA, kResultMoves) == "[1 -1; 0 1] north");
  CHECK(layout_text(kB, kResultMoves) == "[0 1; 1 0] stays");
  CHECK(layout_text(kC, kResultMoves) == "[0 1; 1 -1] west");
}

TEST_CASE("the search finds the 192 mappings that are as cheap as Cannon's") {
  const std::vector<Matrix> inverses =
      search_mappings(3, {kA, kB, kC}, [](std::size_t, const poly::Row&) { return true; });
  CHECK(inverses.size() == 192);
  CHECK_THAT(inverses, Catch::VectorContains(inverse_of(kCannon)) &&
                           Catch::VectorContains(inverse_of(kResultMoves)));
  std::set<std::vector<Matrix>> patterns;
  std::set<Matrix> moves;
  for (const Matrix& inverse : inverses) {
    std::vector<Matrix> pattern;
    Matrix move;
    for (const Matrix& access : {kA, kB, kC}) {
      const Layout layout = derive_layout(access, inverse).value_or(Layout{});
      pattern.push_back(layout.pattern);
      move.push_back(layout.move);
    }
    patterns.insert(pattern);
    moves.insert(move);
  }
  CHECK(patterns.size() == 96);
  CHECK(moves.size() == 24);
}

TEST_CASE("colliding mappings are rejected, with two iterations that collide") {
  const poly::Context context;
  const auto collision = find_collision(context.get(), {{0, 1}, {1, 0}}, {2, 3}, {2, 3});
  REQUIRE(collision);
  const auto [first, second] = collision.value_or(std::pair<poly::Row, poly::Row>{});
  CHECK(first[0] == second[0]);
  CHECK(std::abs(first[1] - second[1]) == 2);
  CHECK(find_collision(context.get(), kCannon, {2, 2, 3}, {2, 2, 3}));
  CHECK(!find_collision(context.get(), kCannon, {2, 2, 3}, {3, 2, 2}));
}

TEST_CASE("a mapping is injective on a cube exactly when its determinant is prime to the side") {
  const poly::Context context;
  std::mt19937 random(11);
  for (int trial = 0; trial < 60; ++trial) {
    Matrix transform(2, poly::Row(2));
    for (poly::Row& row : transform)
      for (std::int64_t& entry : row) entry = static_cast<std::int64_t>(random() % 5) - 2;
    const poly::Row sides(2, 2 + static_cast<std::int64_t>(random() % 5));
    CAPTURE(transform, sides);
    REQUIRE(!find_collision(context.get(), transform, sides, sides) ==
            (std::gcd(poly::determinant(transform), sides[0]) == 1));
  }
}

}  // namespace toroid
