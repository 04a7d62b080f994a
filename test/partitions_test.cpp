#include <catch2/catch.hpp>

#include "support/analysed.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

std::string sample(const std::string& name) {
  return source_path("samples/partitions/" + name + ".c");
}

}  // namespace

TEST_CASE("each sample gets its communication-free partition") {
  const std::map<std::string, Words> expected{
      {"coupled", {"(-j + i)", "(-j + i + 1)"}},
      {"permutation", {"(j)"}},
      {"fusion", {"(i)", "(k)"}},
      {"reversed_fusion", {"(i)", "(n - k + 1)"}},
      {"two_parallel_loops", {"(i, j)"}},
      {"imperfect_nest", {"(i, 1)", "(i, j)"}},
  };
  for (const auto& [name, coordinates] : expected) {
    const Analysed region(sample(name));
    CAPTURE(name);
    CHECK(region.mapping("partition").phases.size() == 1);
    CHECK(region.coordinates("partition") == coordinates);
  }
}

TEST_CASE("the coupled statements fall into 2n pieces of the known sizes") {
  const Analysed region(sample("coupled"));
  const Mapping& mapping = region.mapping("partition");
  std::map<long, int> pieces;
  for (const auto& [statement, axes] : mapping.phases[0].coordinates) {
    const isl::aff axis = axes[0];
    mapping.scop.statements[statement]
        .domain.intersect_params(isl::set(region.context(), "[n] -> { : n = 4 }"))
        .foreach_point([&](const isl::point& point) {
          ++pieces[isl::pw_aff(axis).intersect_domain(point).max_multi_val().at(0).num_si()];
        });
  }
  CHECK(pieces ==
        std::map<long, int>{{-3, 1}, {-2, 3}, {-1, 5}, {0, 7}, {1, 7}, {2, 5}, {3, 3}, {4, 1}});
}

TEST_CASE("banded Cholesky splits by system, and its solve by right-hand side too") {
  const Analysed whole(sample("banded_cholesky"));
  const Mapping& mapping = whole.mapping("partition");
  REQUIRE(mapping.phases.size() == 1);
  CHECK(mapping.phases[0].parallelism == 1);
  std::set<std::string> written;
  for (const Statement& statement : mapping.scop.statements)
    written.insert(statement.name.substr(0, 2));
  CHECK(written.size() == 9);
  for (const std::string& coordinates : whole.coordinates("partition"))
    CHECK_THAT(coordinates, Catch::Matches(R"(\(L(_\d+)?\))"));

  const Analysed solve(sample("banded_cholesky"), 1);
  CHECK(solve.mapping("partition").phases.at(0).parallelism == 2);
}

TEST_CASE("the samples send nothing between entry and exit, on any number of ranks") {
  const std::string path = GENERATE(from_range(programs_in("samples/partitions")));
  Subject subject(path, {.toroid_flags = {"-ftoroid-strict"}});
  for (const int ranks : kRankCounts)
    for (const Words& size : {Words{}, Words{"7"}}) {
      const std::vector<RegionStats> regions = subject.check(ranks, size);
      CAPTURE(path, ranks, size);
      require_distributed(regions, path.ends_with("cholesky.c") ? 2 : 1);
      for (const RegionStats& region : regions) {
        CHECK(region.strategy == "partition");
        CHECK(region.total("bytes_sent") == 0);
        CHECK(region.total("messages_sent") == 0);
        CHECK((region.total("exit_bytes") > 0) == (ranks > 1));
      }
    }
}

TEST_CASE("the inner loops of a partition test nothing") {
  for (const char* name : {"coupled", "imperfect_nest"}) {
    const std::string text = run({tool("toroid"), sample(name), "-o", "-"}).output;
    const std::size_t kernels_end = text.find("_plan[]");
    std::size_t inner_loops = 0;
    for (std::size_t loop = text.find("for (long c1"); loop < kernels_end;
         loop = text.find("for (long c1", loop + 1), ++inner_loops) {
      const std::size_t line = text.rfind('\n', loop);
      const std::size_t end = text.find(text.substr(line, loop - line) + "}", loop);
      CHECK_THAT(text.substr(loop, end - loop), !Catch::Contains("if ("));
    }
    CHECK(inner_loops > 0);
  }
}

}  // namespace toroid::testing
