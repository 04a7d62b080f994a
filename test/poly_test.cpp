#include <isl/version.h>

#include <catch2/catch.hpp>
#include <random>

#include "poly/isl.h"

namespace toroid::poly {

TEST_CASE("isl is the one built on GMP, not Polly's") {
  CHECK_THAT(isl_version(), Catch::Contains("GMP"));
}

TEST_CASE("a spent quota throws until it is renewed") {
  const Context context;
  const isl::set set(context.get(), "[n] -> { [i, j] : 0 <= j <= i < n }");
  set_quota(context.get(), 3);
  CHECK_THROWS_AS(set.lexmax(), isl::exception);
  CHECK(is_over_quota(context.get()));
  set_quota(context.get(), 100'000);
  CHECK(set.lexmax().is_equal(isl::set(context.get(), "[n] -> { [n - 1, n - 1] : n > 0 }")));
}

TEST_CASE("the null space solves the equations, and has the dimension that they leave") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 300; ++trial) {
    const std::size_t columns = 1 + random() % 6;
    Matrix matrix(random() % 6, Row(columns));
    for (Row& row : matrix)
      for (std::int64_t& entry : row) entry = static_cast<std::int64_t>(random() % 7) - 3;
    const Matrix basis = null_space(matrix, columns);
    REQUIRE(echelon(basis).size() + echelon(matrix).size() == columns);
    for (const Row& solution : basis)
      for (const Row& row : matrix) REQUIRE(dot(row, solution) == 0);
  }
}

TEST_CASE("only unimodular matrices have an integer inverse") {
  CHECK(inverse({{-1, -1, 1}, {1, 0, 0}, {0, 1, 0}}) == Matrix{{0, 1, 0}, {0, 0, 1}, {1, 1, 1}});
  CHECK(!inverse({{2, 0}, {0, 1}}));
  CHECK_THROWS_AS(dot({1L << 62}, {4}), std::overflow_error);
}

}  // namespace toroid::poly
