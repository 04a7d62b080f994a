#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

/// A program whose region works on two 60 x 60 arrays of doubles, u and v.
Subject on_two_grids(const std::string& region, const std::string& strategy) {
  return {
      "grids.c",
      "#include <stdio.h>\nenum { N = 60 };\nstatic double u[N][N], v[N][N];\nint main(void) {\n"
      "for (int i = 0; i < N * N; i++) u[i / N][i % N] = 1.0 / (i + 1);\n#pragma scop\n" +
          region +
          "\n#pragma endscop\nfor (int i = 0; i < N * N; i++) printf(\"%a %a\\n\", u[i / N][i % "
          "N], v[i / N][i % N]);\n}\n",
      {.toroid_flags = {"-ftoroid-strategy=" + strategy}}};
}

constexpr const char* kStencil = R"(
  for (int t = 0; t < 5; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) v[i][j] = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - u[i][j];
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) u[i][j] = v[i][j];
  })";

}  // namespace

TEST_CASE("a five-point stencil moves only its borders, without corners") {
  Subject subject = on_two_grids(kStencil, "exchange");
  // The last of the five steps has no reader. A cut has 58 elements, which cross it both ways.
  const RegionStats rows = require_distributed(subject.check(4, {}, {"TOROID_GRID=4x1"}));
  CHECK(rows.total("bytes_sent") == 4 * 3 * 2 * 58 * 8);
  CHECK(rows.total("messages_sent") == 4 * 3 * 2);
  const RegionStats squares = require_distributed(subject.check(9, {}, {"TOROID_GRID=3x3"}));
  CHECK(squares.total("bytes_sent") == 4 * 4 * 2 * 58 * 8);
  CHECK(squares.ranks[4].at("messages_sent") == 4 * 4);
}

TEST_CASE("entry sends only what is read first, and exit returns only what is written") {
  const RegionStats region =
      require_distributed(on_two_grids(kStencil, "exchange").check(2, {}, {"TOROID_GRID=2x1"}));
  CHECK(region.ranks[1].at("entry_bytes") == (29 * 60 + 2 * 58) * 8);
  CHECK(region.ranks[1].at("exit_bytes") == 2 * 29 * 58 * 8);
}

TEST_CASE("a pipeline passes values one way, each once") {
  Subject subject = on_two_grids(
      "for (int i = 1; i < N; i++) for (int j = 1; j < N; j++) u[i][j] += u[i - 1][j] * u[i][j - "
      "1];",
      "pipeline");
  const RegionStats region = require_distributed(subject.check(3));
  CHECK(region.total("bytes_sent") == 2 * 59 * 8);
  CHECK(region.ranks[2].at("bytes_sent") == 0);
}

TEST_CASE("a pipeline passes a pivot row whole") {
  // There is no room for the copies that tiles over several pivots need.
  const RegionStats region =
      require_distributed(Subject(source_path("samples/workloads/shortest_paths.c"))
                              .check(2, {"100"}, {"TOROID_MEMORY=50000"}));
  CHECK(region.strategy == "pipeline");
  CHECK(region.total("messages_sent") == 100);
  CHECK(region.total("bytes_sent") == 100 * 100 * 4);
}

TEST_CASE("a transpose sends one message to each partner") {
  Subject subject = on_two_grids(R"(
    for (int i = 0; i < N; i++) for (int j = 1; j < N; j++) u[i][j] += u[i][j - 1];
    for (int j = 0; j < N; j++) for (int i = 1; i < N; i++) u[i][j] += u[i - 1][j];)",
                                 "exchange");
  const RegionStats region = require_distributed(subject.check(4));
  for (const auto& rank : region.ranks) CHECK(rank.at("messages_sent") == 3);
  // Column 0 is never written, so it comes from rank 0 on entry.
  CHECK(region.total("bytes_sent") == (12 * 15 * 15 - 3 * 15) * 8);
}

TEST_CASE("values that a whole row of ranks reads reach each of them once") {
  // Each new row but the last is all-gathered.
  Subject subject = on_two_grids(R"(
    for (int t = 1; t < 5; t++) {
      for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) v[t][i] += u[i][j] * v[t - 1][j] + 1;
    })",
                                 "exchange");
  const RegionStats region = require_distributed(subject.check(5));
  for (const auto& rank : region.ranks) {
    CHECK(rank.at("messages_sent") == 3 * 4);
    CHECK(rank.at("bytes_sent") == 3 * 4 * 12 * 8);
  }
}

TEST_CASE("cyclic blocks have more borders, and send each value once") {
  Subject stencil = on_two_grids(kStencil, "exchange");
  const RegionStats rows =
      require_distributed(stencil.check(3, {}, {"TOROID_GRID=3x1", "TOROID_CYCLIC=10"}));
  CHECK(rows.total("bytes_sent") == 4 * 5 * 2 * 58 * 8);
  CHECK(rows.total("messages_sent") == 4 * 3 * 2);
  require_distributed(stencil.check(6, {}, {"TOROID_GRID=2x3", "TOROID_CYCLIC=1"}));

  // Each row of an LU factorisation goes to each rank that has a later one.
  Subject factors(source_path("samples/workloads/lu.c"),
                  {.toroid_flags = {"-ftoroid-strategy=pipeline"}});
  const RegionStats region = require_distributed(factors.check(2, {"41"}, {"TOROID_CYCLIC=10"}));
  double words = 0;
  for (int row = 1; row <= 30; ++row) words += 41 - row;
  CHECK(region.total("bytes_sent") == words * 8);
}

TEST_CASE("a grid of three dimensions cuts a cube along all its axes") {
  Subject subject("cube.c", R"(
    #include <stdio.h>
    static double u[2][22][22][22];
    int main(void) {
      for (int i = 0; i < 22 * 22 * 22; i++) u[0][i / 484][i / 22 % 22][i % 22] = i % 13;
    #pragma toroid strategy(exchange)
    #pragma scop
      for (int t = 0; t < 4; t++)
        for (int i = 1; i < 21; i++) for (int j = 1; j < 21; j++) for (int k = 1; k < 21; k++)
          u[(t + 1) % 2][i][j][k] = u[t % 2][i - 1][j][k] + u[t % 2][i + 1][j][k] + u[t % 2][i][j - 1][k] +
                                    u[t % 2][i][j + 1][k] + u[t % 2][i][j][k - 1] + u[t % 2][i][j][k + 1];
    #pragma endscop
      for (int i = 0; i < 22 * 22 * 22; i++) printf("%a\n", u[0][i / 484][i / 22 % 22][i % 22]);
    })",
                  {});
  const RegionStats region = require_distributed(subject.check(8, {}, {"TOROID_GRID=2x2x2"}));
  CHECK(region.grid == "2x2x2");
  for (const auto& rank : region.ranks) CHECK(rank.at("bytes_sent") == 3 * 3 * 10 * 10 * 8);
}

TEST_CASE("a periodic halo costs its own pages, and not those in between") {
  Subject subject(source_path("samples/workloads/life_torus.cpp"),
                  {.toroid_flags = {"-ftoroid-strategy=exchange"}});
  const RegionStats region =
      require_distributed(subject.check(4, {"1000", "3"}, {"TOROID_GRID=4x1"}));
  CHECK(region.ranks[3].at("peak_bytes") < 1.1 * region.ranks[2].at("peak_bytes"));
}

TEST_CASE("a rank other than 0 holds only its own part of a stencil's arrays") {
  Subject subject(source_path("samples/workloads/heat2d.c"));
  for (const std::string plan : {"0", "1"}) {
    const RegionStats region =
        require_distributed(subject.check(9, {"400", "5"}, {"TOROID_PLAN=" + plan}));
    for (std::size_t rank = 1; rank < region.ranks.size(); ++rank) {
      CHECK(region.ranks[rank].at("peak_bytes") > 0);
      CHECK(region.ranks[rank].at("peak_bytes") < 2.0 * 400 * 400 * 8 / 4);
    }
  }
}

}  // namespace toroid::testing
