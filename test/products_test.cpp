#include <catch2/catch.hpp>

#include "commands/mpirun.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

const std::string kCannon = source_path("samples/products/cannon.cpp");
const std::string kMatmul = source_path("samples/workloads/matmul.c");

BuildOptions forcing(const std::string& strategy) {
  return {.toroid_flags = {"-ftoroid-strategy=" + strategy}};
}

}  // namespace

TEST_CASE("Cannon's algorithm shifts two blocks a step on each rank") {
  Subject subject(kCannon, forcing("cannon"));
  const RegionStats square = require_distributed(subject.check(9));
  CHECK(square.strategy == "cannon");
  CHECK(square.grid == "3x3");
  CHECK(square.total("bytes_sent") == 57'600);
  for (const auto& rank : square.ranks) CHECK(rank.at("messages_sent") == 4);
  CHECK(square.total("entry_bytes") == 8 * 2 * 1600);
  CHECK(square.total("exit_bytes") == 8 * 1600);

  // A rank holds lcm / side pieces of each operand from the start, and gets each other piece once.
  const std::vector<std::tuple<int, std::string, int>> words{
      {2, "1x2", 1800}, {6, "2x3", 1200 + 600}, {8, "2x4", 1350 + 450}, {5, "1x5", 2880}};
  for (const auto& [ranks, grid, count] : words)
    for (const auto& rank :
         require_distributed(subject.check(ranks, {}, {"TOROID_GRID=" + grid})).ranks)
      CHECK(rank.at("bytes_sent") == 4 * count);
}

TEST_CASE("transposed, reordered and min-plus products rotate too, at any shape") {
  const std::string name = GENERATE("transposed", "reordered", "min_plus");
  const std::string strategy = GENERATE("cannon", "ring");
  CAPTURE(name, strategy);
  Subject subject(source_path("samples/products/" + name + ".c"), forcing(strategy));
  CHECK(require_distributed(subject.check(9)).total("bytes_sent") ==
        (strategy == "cannon" ? 57'600 : 8 * 14'400));
  for (const int ranks : kRankCounts)
    for (const Words& sizes : {Words{"7"}, Words{"23", "70", "2"}})
      CHECK(require_distributed(subject.check(ranks, sizes)).strategy == strategy);
  subject.check(6, {"5", "4", "0"});
}

TEST_CASE("the shifts stand in the emitted time loop, and the file builds with plain mpicxx") {
  const TemporaryFolder folder;
  REQUIRE(run({tool("toroid"), kCannon, "-o", folder / "cannon.cpp", "--strategy=cannon"}).status ==
          0);
  const std::string text = read_file(folder / "cannon.cpp");
  const std::size_t loop = text.find("for (long toroid_t = 0");
  REQUIRE(loop != std::string::npos);
  CHECK_THAT(
      text.substr(loop, text.find('}', loop) - loop),
      Catch::Matches(
          R"([\s\S]*toroid_shift\(.*a_data.*TOROID_WEST\);\s*toroid_shift\(.*b_data.*TOROID_NORTH\);\s*toroid_compute[\s\S]*)"));

  const std::string prefix = TOROID_BINARY_DIR;
  REQUIRE(run({"mpicxx", "-O2", folder / "cannon.cpp", "-o", folder / "cannon",
               "-I" + prefix + "/include", "-L" + prefix + "/lib", "-Wl,-rpath," + prefix + "/lib",
               "-ltoroid_runtime"})
              .status == 0);
  REQUIRE(run({"c++", kCannon, "-o", folder / "plain"}).status == 0);
  CHECK(run(local_mpirun(9, {"TOROID_DISTRIBUTE=always", "TOROID_STATS=" + folder / "stats"}) +
            Words{folder / "cannon"})
            .output == run({folder / "plain"}).output);
  CHECK(require_distributed(read_stats(folder / "stats")).total("bytes_sent") == 57'600);
}

TEST_CASE("a floating-point product keeps its order on a ring") {
  Subject subject(kMatmul, forcing("ring"));
  for (const int ranks : {2, 7})
    CHECK(require_distributed(subject.check(ranks, {"56"})).total("bytes_sent") ==
          (ranks - 1) * 70 * 48 * 8);
}

TEST_CASE("Cannon's algorithm takes a floating-point product only with --reassociate") {
  const Outcome refused = run({tool("toroid"), kMatmul, "-o", "-", "--strategy=cannon"});
  CHECK(refused.status == 1);
  CHECK(refused.output.empty());
  CHECK_THAT(refused.errors, Catch::Contains("matmul.c:42:") &&
                                 Catch::Contains("would reorder a floating-point reduction") &&
                                 Catch::Contains("--reassociate"));

  // Small integers add exactly in any order.
  Subject subject("exact.c", R"(
    #include <stdio.h>
    static double a[30][30], b[30][30], c[30][30], d[30][30];
    int main(void) {
      for (int i = 0; i < 900; i++) a[i / 30][i % 30] = i % 7, b[i / 30][i % 30] = i % 5;
    #pragma toroid strategy(cannon) reassociate
    #pragma scop
      for (int i = 0; i < 30; i++)
        for (int j = 0; j < 30; j++)
          for (int k = 0; k < 30; k++) c[i][j] += a[i][k] * a[k][j];
      for (int i = 0; i < 30; i++)
        for (int j = 0; j < 30; j++)
          for (int k = 0; k < 30; k++) d[i][j] += c[i][k] * b[k][j];
    #pragma endscop
      for (int i = 0; i < 900; i++) printf("%a\n", d[i / 30][i % 30]);
    })",
                  {});
  for (const int ranks : {1, 6, 9})
    CHECK(require_distributed(subject.check(ranks)).strategy == "cannon");
}

TEST_CASE("fused multiply-adds give the same bits on any ranks, threads and plans") {
  const std::string name = GENERATE("matmul", "lu", "heat2d");
  const bool uses_clang = GENERATE(false, true);
  const Subject subject(source_path("samples/workloads/" + name + ".c"),
                        {{"-O3", "-march=native", "-ffp-contract=fast"}, {}, uses_clang});
  const Words size{"150", "5"};
  const std::string expected =
      subject.launch(0, size, {"TOROID_DISTRIBUTE=never", "OMP_NUM_THREADS=1"}).output;
  REQUIRE_THAT(expected, Catch::StartsWith("hash"));
  for (const std::string plan : {"0", "1", "2"}) {
    CHECK(subject.launch(3, size, {"TOROID_PLAN=" + plan}).output == expected);
    CHECK(subject
              .launch(0, size,
                      {"TOROID_PLAN=" + plan, "TOROID_DISTRIBUTE=never", "OMP_NUM_THREADS=3"})
              .output == expected);
  }
}

}  // namespace toroid::testing
