#include "support/library.h"

#include <catch2/catch.hpp>
#include <numeric>
#include <set>

#include "mapping/turns.h"

namespace toroid::testing {
namespace {

double redistributed_bytes(const RegionStats& region) {
  return region.total("entry_bytes") + region.total("exit_bytes");
}

/// The patterns of a[i][k], b[k][j] and c[i][j] under each of the mappings, a line each.
Words layout_triples() {
  const std::vector<plan::Turn> turns =
      product_turns({{1}, {0}, {2, true}}, true, true).at("cannon");
  std::set<std::string> lines;
  for (const plan::Turn& turn : turns) {
    std::string line;
    for (const poly::Matrix& pattern :
         {turn.routes[0].pattern, poly::multiply(turn.routes[1].pattern, {{0, 1}, {1, 0}}),
          turn.routes[2].pattern})
      for (const poly::Row& row : pattern)
        line += std::to_string(row[0]) + " " + std::to_string(row[1]) + " ";
    lines.insert(line + "\n");
  }
  return {lines.begin(), lines.end()};
}

/// Each of the nine ranks searches for a plan in each call, so a run takes only a few triples.
constexpr int kTriplesInRun = 16;

void check_triples(Client& client, Words::const_iterator first) {
  CHECK(client.run(9, {"triples"}, {},
                   std::accumulate(first, first + kTriplesInRun, std::string())) ==
        "16 triples\ndone\n");
  const std::vector<RegionStats> regions = client.stats();
  REQUIRE(regions.size() == 4);
  // Doubles that keep their order go by broadcasts, from where the pieces lie.
  for (const RegionStats& region : regions) {
    CHECK(region.calls == kTriplesInRun);
    CHECK(redistributed_bytes(region) == 0);
  }
  // With the ranks relabelled, the result can always stay while each operand shifts twice.
  CHECK(regions[2].strategy == "cannon");
  CHECK(regions[2].total("bytes_sent") == kTriplesInRun * 4 * 31 * 31 * 4);
}

void check_stencil(Client& client) {
  client.run(8, {"apart"});
  const RegionStats region = require_distributed(client.stats(1));
  CHECK(region.grid == "2x2");
  // A rank has two inner borders of 30 elements. They come on entry, and after each later step.
  for (const auto& rank : region.ranks) {
    CHECK(rank.at("entry_bytes") == 2 * 30 * 8);
    CHECK(rank.at("bytes_sent") == 4 * 2 * 30 * 8);
    CHECK(rank.at("exit_bytes") == 0);
    // With a margin it works in place, and needs memory only to pack the columns.
    CHECK(rank.at("peak_bytes") <= 4 * 30 * 8);
  }
}

std::string library_errors(const std::string& name, const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / name, text);
  const Outcome outcome =
      run({tool("toroid"), "--library", folder / name, "-o", folder / ("out_" + name)});
  CHECK(outcome.status == 1);
  return outcome.errors;
}

}  // namespace

TEST_CASE("library routines run on the arrays wherever they lie") {
  Client client(source_path("test/library/routines.c"), source_path("test/library/driver.cpp"));
  const Words triples = layout_triples();
  REQUIRE(triples.size() == 96);
  for (auto first = triples.begin(); first != triples.end(); first += kTriplesInRun)
    check_triples(client, first);
  check_stencil(client);
  client.run(4, {"margins"});
  CHECK(require_distributed(client.stats()).distributed_calls == 8);

  // L X R: two of the matrices are skewed on entry, which moves six of their nine blocks.
  client.run(9, {"chain"});
  const RegionStats chain = require_distributed(client.stats());
  CHECK(redistributed_bytes(chain) == 2 * 6 * 10 * 10 * 4);
  CHECK(chain.total("bytes_sent") == 9 * 30 * 30 * 4);

  for (const int ranks : kRankCounts)
    client.run(ranks, {"random", std::to_string(ranks)},
               {"TOROID_PLAN=" + std::to_string(ranks % 5)});
  client.run(4, {"random", "0"}, {"TOROID_CYCLIC=2"});

  CHECK(
      client.run(4, {"mistakes"}) ==
      R"('c' cannot be used: its dimension 0 has the extent 12, but the routine uses indices 0 to 12
the ranks differ in the size 'n'
the ranks differ in the layout of 'b'
'b' cannot be used: its grid is 2x3, but the communicator has 4 ranks
'b' cannot be used: its elements have 8 bytes, but the routine's have 4
'b' cannot be used: it has 1 dimensions, but the routine uses 2
'b' cannot be used: it has no data on rank 1
'b' cannot be used: its stride along dimension 0 is 5, but rank 3 needs at least 6
'b' cannot be used: its pattern does not give each rank one cell in turn
'c' is written, and shares memory with 'b'
done
)");
}

TEST_CASE("a routine and pdgemm give the same product of the same arrays") {
  Client client(source_path("samples/library/product.c"),
                source_path("samples/library/beside_pdgemm.c"), {"-lscalapack-openmpi"});
  for (const auto& [ranks, rows, block] :
       {std::tuple(2, 1, 32), {2, 2, 7}, {6, 2, 16}, {4, 2, 50}}) {
    CAPTURE(ranks, rows, block);
    CHECK(client.run(ranks, {"300", std::to_string(block), std::to_string(rows)}) ==
          "the products agree\n");
    const RegionStats region = require_distributed(client.stats());
    CHECK(redistributed_bytes(region) == 0);
    for (const auto& rank : region.ranks)
      CHECK(rank.at("peak_bytes") <= 3.0 * 300 * 300 * 8 / ranks);
  }
}

TEST_CASE("two communicators run a routine side by side, with a scratch array of its own") {
  // The pipeline is estimated to be about as fast, and its buffers take the peak past the bound.
  Client client(source_path("samples/library/heat.c"),
                source_path("samples/library/two_plates.cpp"), {}, {"--strategy=exchange"});
  const auto sorted = [](const std::string& lines) {
    const std::size_t second = lines.find('\n') + 1;
    return std::set{lines.substr(0, second), lines.substr(second)};
  };
  const auto alone = sorted(client.run(2, {"400", "6"}));
  CHECK(sorted(client.run(7, {"400", "6"})) == alone);
  for (const auto& rank : require_distributed(client.stats()).ranks)
    CHECK(rank.at("peak_bytes") < 0.8 * 400 * 400 * 8);
}

TEST_CASE("a function that cannot become a routine is an error that says why") {
  const std::string loop =
      "\n#pragma scop\nfor (int i = 0; i < n; i++) a[i] += 1;\n#pragma endscop\n}\n";
  CHECK_THAT(
      library_errors("a.c", "void f(int n, int *a) { a[0] = 1;" + loop),
      Catch::Contains("a.c:1:25") && Catch::Contains("'a' is distributed, but is used outside"));
  CHECK_THAT(library_errors("b.cpp", "struct S { int n, *a; void f(); };\nvoid S::f() {" + loop),
             Catch::Contains("not in an ordinary function"));
  CHECK_THAT(
      library_errors(
          "c.cpp", "struct S { int n, *a; };\n#define n s.n\n#define a s.a\nvoid f(S& s) {" + loop),
      Catch::Contains("comes from 's', which is distributed"));
  CHECK_THAT(library_errors("d.c",
                            "void f(int n, double *a) {\n#pragma scop\nfor (int i = 1; i < n; i++) "
                            "a[i] *= a[i - 1] + 1;\n#pragma endscop\n}"),
             Catch::Contains("each iteration depends on earlier ones"));
  CHECK_THAT(library_errors("e.c", "int x;\n"),
             Catch::Contains("needs a function with '#pragma scop'"));

  const TemporaryFolder folder;
  write_file(folder / "out.h", "mine");
  CHECK_THAT(run({tool("toroid"), "--library", source_path("samples/library/heat.c"), "-o",
                  folder / "out.c"})
                 .errors,
             Catch::Contains("which toroid did not write"));
  CHECK(read_file(folder / "out.h") == "mine");
}

}  // namespace toroid::testing
