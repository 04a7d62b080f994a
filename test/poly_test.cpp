#include <dlfcn.h>
#include <gmp.h>
#include <isl/version.h>

#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "poly/isl.h"

namespace toroid::poly {

TEST_CASE("isl is the one built on GMP, not Polly's") {
  CHECK_THAT(isl_version(), Catch::Contains("GMP"));
}

TEST_CASE("the shortcuts for small numbers agree with GMP") {
  const Context context;
  using Operation = void (*)(mpz_ptr, mpz_srcptr, mpz_srcptr);
  const std::map<std::string, Operation> shortcuts{
      {"add", mpz_add}, {"sub", mpz_sub}, {"mul", mpz_mul},       {"addmul", mpz_addmul},
      {"gcd", mpz_gcd}, {"lcm", mpz_lcm}, {"fdiv_q", mpz_fdiv_q}, {"submul", mpz_submul}};
  const auto numbers = {"0",
                        "1",
                        "-1",
                        "6",
                        "-4",
                        "2147483647",
                        "-2147483647",
                        "2147483648",
                        "-9223372036854775808",
                        "18446744073709551617"};
  std::array<__mpz_struct, 4> values{};
  auto& [left, right, quick, exact] = values;
  for (__mpz_struct& value : values) mpz_init(&value);
  for (const char* first : numbers)
    for (const char* second : numbers) {
      mpz_set_str(&left, first, 10);
      mpz_set_str(&right, second, 10);
      CAPTURE(first, second);
      for (const auto& [name, shortcut] : shortcuts) {
        if (name == "fdiv_q" && mpz_sgn(&right) == 0) continue;
        mpz_set(&quick, &left);
        shortcut(&quick, &quick, &right);
        mpz_set_str(&exact, first, 10);
        reinterpret_cast<Operation>(dlsym(RTLD_DEFAULT, ("__gmpz_" + name).c_str()))(&exact, &exact,
                                                                                     &right);
        CAPTURE(name);
        CHECK(mpz_congruent_2exp_p(&quick, &exact, 256) != 0);
      }
      mpz_sub(&exact, &left, &right);
      CHECK(std::clamp(mpz_cmp(&left, &right), -1, 1) == mpz_sgn(&exact));
    }
  for (__mpz_struct& value : values) mpz_clear(&value);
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

TEST_CASE("work that meets a reserve of time stops, and the work after it goes on") {
  const poly::Context context;
  const poly::Deadline deadline(std::chrono::hours(1));
  {
    const poly::Reserve reserve(std::chrono::hours(2));
    poly::set_quota(context.get(), 0);
    CHECK(poly::is_over_quota(context.get()));
  }
  poly::set_quota(context.get(), 0);
  CHECK(!poly::is_over_quota(context.get()));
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
