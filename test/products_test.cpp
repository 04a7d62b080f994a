#include <llvm/ADT/StringRef.h>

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

TEST_CASE("triangular solves and factorisations run in register tiles") {
  const std::string path = source_path("test/programs/triangular_products.c");
  Subject subject(path, forcing("pipeline"));
  for (const auto& [ranks, size] : {std::pair(1, "301"), std::pair(3, "150"), std::pair(4, "3")})
    require_distributed(subject.check(ranks, {size}), 3);
  subject.check(0, {}, {"OMP_NUM_THREADS=2"});
  // One product in each of the first two regions, and two in the third.
  const std::string code = run({tool("toroid"), "--strategy=pipeline", path, "-o", "-"}).output;
  CHECK(llvm::StringRef(code).count(" pace=2") >= 4);
}

TEST_CASE("a thin product may share its phase with statements outside its loops") {
  Subject subject("thin.c", R"(
    #include <stdio.h>
    double a[1][1], b[1][1] = {{3}}, c[1];
    int main(int n, char **unused) {
    #pragma scop
      for (int k = 0; k < n + 40; k++)
        for (int j = 0; j < n; j++)
          for (int i = 0; i < n; i++) a[i][j] += b[0][i] * b[0][j];
      for (int j = 0; j < n; j++) c[0] = a[0][j] > c[0] ? a[0][j] : c[0];
    #pragma endscop
      printf("%a", c[0]);
    })",
                  {});
  CHECK_THAT(subject.messages(), !Catch::Contains("analysis failed"));
  subject.check(2);
}

TEST_CASE("threads do not share the sum of a ring") {
  Subject subject("pairs.c", R"(
    #include <stdio.h>
    unsigned total[4], x[400000];
    static void add_pairs(int n, int m, unsigned *total, const unsigned *x) {
    #pragma scop
      for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
          if (x[j] % 3 != 0) total[i] += (x[i] * 3 + x[j]) % 1001;
    #pragma endscop
    }
    int main(void) {
      for (int j = 0; j < 400000; j++) x[j] = j * 7u + 1;
      for (int call = 0; call < 20; call++) add_pairs(2, 400000, total, x);
      printf("%u %u", total[0], total[1]);
    })",
                  forcing("ring"));
  subject.check(0, {}, {"OMP_NUM_THREADS=4"});
  require_distributed(subject.check(2, {}, {"OMP_NUM_THREADS=2"}));
}

TEST_CASE("the classical algorithms send and hold the blocks that they should") {
  // On q x q ranks, a rank receives 2 (q - 1) blocks. It holds one more for each transfer under
  // way.
  constexpr double kBlock = 15 * 15 * 4;
  const auto [strategy, held, buffers] = GENERATE(table<std::string, int, int>(
      {{"allgather", 2 * 4 + 1, 1}, {"summa", 5, 0}, {"fox", 4, 1}, {"cannon", 3, 2}}));
  CAPTURE(strategy);
  Subject subject(kCannon, forcing(strategy));
  const RegionStats region = require_distributed(subject.check(16, {}, {"TOROID_GRID=4x4"}));
  CHECK(region.strategy == strategy);
  CHECK(region.total("messages_sent") == 96);
  CHECK(region.total("bytes_sent") == 96 * kBlock);
  CHECK(region.total("entry_bytes") == 15 * 2 * kBlock);
  for (std::size_t rank = 1; rank < region.ranks.size(); ++rank)
    CHECK(region.ranks[rank].at("peak_bytes") == (held + buffers) * kBlock);
  for (const int ranks : {1, 6, 7}) require_distributed(subject.check(ranks, {"11"}));
}

TEST_CASE("layers share a sum, as far as memory allows") {
  Subject subject(kCannon, forcing("dns"));
  const RegionStats cube = require_distributed(subject.check(8, {}, {"TOROID_GRID=2x2x2"}));
  CHECK(cube.total("messages_sent") == 16);
  CHECK(cube.total("bytes_sent") == 16 * 30 * 30 * 4);
  for (const auto& [ranks, grid] : {std::pair(12, "3x2x2"), {3, "1x1x3"}, {6, "2x3"}})
    CHECK(require_distributed(subject.check(ranks, {"13"}, {"TOROID_GRID=" + std::string(grid)}))
              .grid == grid);

  // With twice the layers, a rank has twice as much of the result.
  const RegionStats tight =
      require_distributed(subject.check(8, {"400"}, {"TOROID_MEMORY=1000000"}));
  CHECK(tight.grid == "2x2x2");
  for (const auto& rank : tight.ranks) CHECK(rank.at("peak_bytes") <= 1'000'000);
}

TEST_CASE("a sum that is shorter than the torus takes fewer steps, with copies of the operands") {
  Subject subject(source_path("samples/products/min_plus.c"), forcing("cannon"));
  const RegionStats region =
      require_distributed(subject.check(16, {"40", "40", "2"}, {"TOROID_GRID=4x4"}));
  // Every rank starts with a row of B and a column of A, so each of those has two copies.
  for (std::size_t rank = 1; rank < region.ranks.size(); ++rank) {
    CHECK(region.ranks[rank].at("entry_bytes") == (10 * 10 + 2 * 10) * 4);
    CHECK(region.ranks[rank].at("messages_sent") == 2);
  }
}

TEST_CASE("a contraction of five loops rotates, and so do all pairs of particles") {
  for (const std::string strategy : {"cannon", "dns"}) {
    Subject tensor(source_path("samples/products/tensor.c"), forcing(strategy));
    const RegionStats region = require_distributed(tensor.check(4, {}, {"TOROID_GRID=2x2"}));
    // Each operand has 12^3 or 12^4 elements of 8 bytes, and crosses the grid once.
    CHECK(region.total("bytes_sent") == (12 * 12 * 12 + 12 * 12 * 12 * 12) * 8);
    require_distributed(tensor.check(6, {"5"}));
  }
  Subject pairs(source_path("samples/products/all_pairs.c"), forcing("ring"));
  for (const int ranks : {3, 7})
    CHECK(require_distributed(pairs.check(ranks)).total("bytes_sent") == (ranks - 1) * 2 * 500 * 4);
}

TEST_CASE("a mapping that the user gives is proved valid and run") {
  // The result moves west and A north; then it moves diagonally under two broadcasts; then it
  // stays.
  const auto [matrix, blocks] =
      GENERATE(table<std::string, int>({{"[1 -1 -1; 0 1 0; 0 0 1]", 2 + 3},
                                        {"[0 0 1; 1 0 1; 0 1 1]", 2 + 2 + 3},
                                        {"[0 0 1; 1 0 0; 0 1 0]", 2 + 2}}));
  CAPTURE(matrix);
  Subject subject(source_path("samples/products/min_plus.c"),
                  {.toroid_flags = {"-ftoroid-mapping=" + matrix}});
  const RegionStats region = require_distributed(subject.check(9));
  CHECK(region.strategy == "modular");
  CHECK(region.total("bytes_sent") == blocks * 60 * 60 * 4);
  for (const int ranks : {1, 3, 6}) require_distributed(subject.check(ranks, {"23", "7", "10"}));
}

TEST_CASE("a mapping that is not valid is refused, with the iterations that show it") {
  const auto errors = [](const std::string& program, const std::string& matrix) {
    const Outcome outcome =
        run({tool("toroid"), source_path(program), "-o", "-", "--mapping=" + matrix});
    CHECK(outcome.status == 1);
    return outcome.errors;
  };
  CHECK_THAT(
      errors("samples/products/min_plus.c", "[1 1 1; 1 -1 0; 0 1 -1]"),
      Catch::Matches(
          R"([\s\S]*torus of side 3, iterations \(\d, \d, \d\) and \(\d, \d, \d\) collide[\s\S]*)"));
  CHECK_THAT(errors("samples/products/min_plus.c", "[32767 1 0; 0 32767 1; 40 0 32767]"),
             Catch::Contains("torus of side 35181150961703"));
  CHECK_THAT(errors("samples/workloads/matmul.c", "[-1 -1 1; 1 0 0; 0 1 0]"),
             Catch::Contains("iteration (0, 0, 1) depends on (0, 0, 0)"));
  CHECK_THAT(errors("samples/workloads/shortest_paths.c", "[1 -1 -1; 0 1 0; 0 0 1]"),
             Catch::Contains("would break a dependence: iteration ("));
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

TEST_CASE("a floating-point product keeps its order on a ring and in outer products") {
  for (const std::string strategy : {"summa", "allgather"})
    CHECK(require_distributed(Subject(kMatmul, forcing(strategy)).check(6, {"56"})).strategy ==
          strategy);
  // A long sum goes in panels, each of which travels during the step before its own.
  Subject panels(source_path("samples/products/min_plus.c"), forcing("summa"));
  CHECK(require_distributed(panels.check(4, {"8", "8", "3100"}, {"TOROID_GRID=2x2"}))
            .total("messages_sent") == 4 * 6);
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
