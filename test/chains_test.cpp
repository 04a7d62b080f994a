#include <llvm/Support/FormatVariadic.h>

#include <catch2/catch.hpp>
#include <set>
#include <sstream>

#include "cost/fitting.h"
#include "mapping/bracketing.h"
#include "mapping/turns.h"
#include "support/library.h"

namespace toroid::testing {
namespace {

/// A routine `chain` that sets Y to the product of M0, M1, ..., from left to right. M1 has m rows.
std::string chain_source(int matrices) {
  std::string parameters;
  std::string loops;
  for (int at = 0; at < matrices; ++at) {
    const std::string rows = at == 1 ? "m" : "n";
    parameters += llvm::formatv("int M{0}[{1}][{2}], ", at, rows, at == 0 ? "m" : "n");
    if (at == 0) continue;
    const std::string result = at + 1 == matrices ? "Y" : "T" + std::to_string(at);
    if (result != "Y") loops += "int " + result + "[n][n];\n";
    loops += llvm::formatv(
        "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {{ {0}[i][j] = 0; "
        "for (int k = 0; k < {1}; k++) {0}[i][j] += {2}[i][k] * M{3}[k][j]; }\n",
        result, rows, at == 1 ? "M0" : "T" + std::to_string(at - 1), at);
  }
  return "void chain(int n, int m, " + parameters + "int Y[n][n]) {\n#pragma scop\n{\n" + loops +
         "}\n#pragma endscop\n}\n";
}

plan::Region plan_in(const std::string& output) {
  std::istringstream text(output.substr(output.find("_plan[] = {")));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line) && line != "  0";)
    if (line.starts_with("  \"")) lines.push_back(line.substr(3, line.size() - 5));
  return plan::parse_region(std::vector<std::string_view>(lines.begin(), lines.end()));
}

/// For each plan of the translated chain, on 3 x 3 with all matrices unskewed.
std::vector<int> redistributions_of(int matrices) {
  const TemporaryFolder folder;
  write_file(folder / "chain.c", chain_source(matrices));
  const plan::Region region =
      plan_in(run({tool("toroid"), "--library", "--strategy=cannon", folder / "chain.c", "-o", "-",
                   "--header=" + folder / "chain.h"})
                  .output);
  plan::Symbols sizes;
  sizes[0] = sizes[1] = 60;
  plan::Placement unskewed{plan::Seating({3, 3})};
  for (const int side : {0, 1}) unskewed.fold(side, plan::Cuts::even({0, 59}, 3), side);
  cost::Layouts layouts;
  for (int array = 0; array < std::ssize(region.arguments); ++array) layouts[array] = unskewed;
  std::vector<int> counts;
  for (const plan::Plan& plan : region.plans) {
    plan::Folding folding(plan, sizes, {{3, 3}});
    counts.push_back(cost::fit_layouts(folding, sizes, layouts));
  }
  return counts;
}

constexpr const char* kCaller = R"(
  #include <stdio.h>
  #include <stdlib.h>
  #include "chain_mpi.h"
  void chain(int, int, void *, void *, void *, void *, void *, void *);
  int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int n = atoi(argv[1]), m = atoi(argv[2]);
    toroid_array whole[7], spread[6];
    for (int at = 0; at < 7; at++) {
      const long rows = at == 1 ? m : n, columns = at == 0 ? m : n;
      int *data = malloc(rows * columns * sizeof(int) + 1);
      for (long e = 0; e < rows * columns; e++) data[e] = (e * e + at) % 5 - 2;
      whole[at] = (toroid_array){.layout = {2, {{.extent = rows}, {.extent = columns}}, .grid = {9}}, sizeof(int), data};
      if (at == 6) break;
      spread[at] = (toroid_array){.layout = {2, {{rows, TOROID_BLOCK, 0}, {columns, TOROID_BLOCK, 0}}, .grid = {3, 3}},
                                  sizeof(int), malloc(rows * columns * sizeof(int) + 1)};
      if (toroid_copy(MPI_COMM_WORLD, &whole[at], &spread[at])) return 1;
    }
    if (chain_mpi(MPI_COMM_WORLD, n, m, spread, spread + 1, spread + 2, spread + 3, spread + 4, spread + 5) ||
        toroid_copy(MPI_COMM_WORLD, &spread[5], &whole[6])) return 2;
    chain(n, m, whole[0].data, whole[1].data, whole[2].data, whole[3].data, whole[4].data, whole[5].data);
    for (int e = 0; e < n * n; e++) if (((int *)whole[5].data)[e] != ((int *)whole[6].data)[e]) return 3;
    MPI_Finalize();
  })";

}  // namespace

TEST_CASE("the 96 triples of layouts need only twelve programs") {
  const std::vector<plan::Turn> turns =
      product_turns({{1}, {0}, {2, true}}, true, true).at("cannon");
  CHECK(turns.size() == 96);
  std::set<std::set<poly::Matrix>> programs;
  for (const plan::Turn& turn : turns) {
    const poly::Matrix moves{turn.routes[0].move, turn.routes[1].move, turn.routes[2].move};
    programs.insert({moves, poly::multiply(moves, {{-1, 0}, {0, -1}})});
  }
  CHECK(programs.size() == 12);
}

TEST_CASE("the best bracketing of a chain needs the fewest redistributions") {
  for (const auto& [matrices, count] : {std::pair(2, 2), {3, 2}, {4, 2}, {5, 3}, {9, 5}, {27, 14}})
    CHECK(plan_chain(matrices).redistributions == count);
}

TEST_CASE("a translated chain has the best layouts, as written and bracketed anew") {
  CHECK(redistributions_of(2) == std::vector{2});
  CHECK(redistributions_of(3) == std::vector{2});
  CHECK(redistributions_of(4) == std::vector{3, 2});
  CHECK(redistributions_of(5) == std::vector{4, 3});
  CHECK(redistributions_of(9) == std::vector{6, 5});
}

TEST_CASE("a chain gives the same product in either bracketing") {
  const TemporaryFolder folder;
  write_file(folder / "chain.c", chain_source(5));
  write_file(folder / "caller.c", kCaller);
  Client client(folder / "chain.c", folder / "caller.c", {"-Wno-missing-field-initializers"},
                {"--strategy=cannon"});
  std::vector<double> moved;
  for (const std::string plan : {"0", "1"}) {
    for (const Words& sizes : {Words{"7", "11"}, Words{"4", "0"}, Words{"60", "60"}})
      client.run(9, sizes, {"TOROID_PLAN=" + plan});
    const RegionStats region = require_distributed(client.stats());
    moved.push_back(region.total("entry_bytes") + region.total("exit_bytes") +
                    region.total("bytes_sent"));
  }
  // They are two plans.
  CHECK(moved[0] != moved[1]);
}

}  // namespace toroid::testing
