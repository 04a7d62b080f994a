#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

void check_workloads(const std::string& extension) {
  for (const std::string& path : programs_in("samples/workloads")) {
    if (!path.ends_with(extension)) continue;
    CAPTURE(path);
    Subject subject(path, {{"-march=native"}, {"-ftoroid-strict"}});
    for (const int ranks : kRankCounts) {
      // Each run takes another plan, and more ranks than rows come up at the small size.
      const RegionStats region = require_distributed(
          subject.check(ranks, {"45", "6"}, {"TOROID_PLAN=" + std::to_string(ranks / 2)}));
      CHECK((region.total("exit_bytes") > 0) == (ranks > 1));
      require_distributed(subject.check(ranks, {"7", "3"}));
    }
    require_distributed(subject.check(4, {"45", "6"}, {"TOROID_CYCLIC=4"}));
    // Large enough for several tiles and threads.
    const bool is_deep = path.ends_with("wave3d.c") || path.ends_with("conv_layer.c");
    for (const std::string plan : {"0", "1"})
      CHECK(subject
                .check(0, {is_deep ? "70" : "610", is_deep ? "4" : "40"},
                       {"OMP_NUM_THREADS=3", "TOROID_DISTRIBUTE=auto", "TOROID_PLAN=" + plan})
                .at(0)
                .fallback_calls == 0);
  }
}

}  // namespace

TEST_CASE("the C workloads run distributed with the sequential output") { check_workloads(".c"); }

TEST_CASE("the C++ workloads run distributed with the sequential output") {
  check_workloads(".cpp");
}

TEST_CASE("the benchmark checks a program and prints its ratios") {
  const TemporaryFolder folder;
  write_file(folder / "list.txt",
             "# A comment\r\n" + source_path("samples/workloads/lu.c") + " 50\r\n");
  const Outcome outcome =
      run({tool("toroid-bench"), source_path("samples/workloads/matmul.c"), folder / "list.txt",
           "--args=60", "--runs=1", "--cores=2", "--chart=" + folder / "chart.svg"});
  CAPTURE(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(
      outcome.output,
      Catch::Matches(
          R"([\s\S]*\| matmul 60 +\| +[\d.]+ \|[\s\S]*\| lu 50 [\s\S]*geometric mean[\s\S]*)"));
  CHECK_THAT(read_file(folder / "chart.svg"), Catch::Contains(">lu 50</text>"));
}

TEST_CASE("the benchmark builds the translator's output with gcc") {
  const Outcome outcome = run({tool("toroid-bench"), source_path("samples/workloads/lu.c"),
                               "--args=50", "--runs=1", "--cores=2", "--by-hand"});
  CAPTURE(outcome.errors);
  REQUIRE(outcome.status == 0);
  // A program that stayed on one rank would have all of the computing there.
  CHECK_THAT(outcome.output, Catch::Matches(R"([\s\S]*\| lu 50 .* \d\d% \|[\s\S]*)"));
}

}  // namespace toroid::testing
