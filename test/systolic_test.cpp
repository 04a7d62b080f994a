#include <catch2/catch.hpp>
#include <random>

#include "analysis/privatise.h"
#include "frontend/frontend.h"
#include "mapping/network.h"
#include "support/predicted.h"

namespace toroid::testing {
namespace {

const std::string kPair = source_path("samples/systolic/edit_distance.c");
const std::string kBatch = source_path("samples/systolic/edit_distance_batch.c");
const std::string kProduct = source_path("samples/systolic/matrix_product.c");

/// The first region of a file, with its arrays.
class Derived {
 public:
  explicit Derived(const std::string& path) {
    const SourceFile source = read_source(path, {}).value_or(SourceFile{});
    scop_ =
        build_scop(context_.get(), std::get<Program>(source.regions.at(0).readings.at(0).program));
    privatise(scop_);
    Dependences dependences = analyse_dependences(scop_);
    recurrence_ = find_recurrence(scop_, dependences);
    arrays_ = derive_arrays(scop_, recurrence_);
  }

  [[nodiscard]] const std::vector<SystolicArray>& arrays() const { return arrays_; }

  /// With every size at `side`.
  [[nodiscard]] std::vector<Cell> cells(const SystolicArray& array, long side) const {
    isl::set iterations = scop_.statements[recurrence_.lead].domain;
    for (const Parameter& size : scop_.parameters)
      iterations = iterations.intersect(isl::pw_aff(poly::parameter(iterations, size.name))
                                            .eq_set(poly::constant(iterations, side)));
    return cells_of(array, iterations.project_out_all_params());
  }

 private:
  poly::Context context_;
  Scop scop_;
  Recurrence recurrence_;
  std::vector<SystolicArray> arrays_;
};

std::set<poly::Row> links_of(const SystolicArray& array) {
  const poly::Matrix links = array.links();
  return {links.begin(), links.end()};
}

std::vector<double> each(const RegionStats& region, const std::string& counter) {
  std::vector<double> values;
  values.reserve(region.ranks.size());
  for (const auto& rank : region.ranks) values.push_back(rank.at(counter));
  return values;
}

std::string explanation(const Words& arguments) {
  return run(Words{tool("toroid"), "--explain"} + arguments).output;
}

/// A program around `loops`, which may use the sizes n and m, the matrices a, b and c, and x and y.
std::string program_with(const std::string& loops) {
  return R"(#include <stdio.h>
#include <stdlib.h>
static unsigned a[40][40], b[40][40], c[40][40], x[80], y[80];
static const unsigned w[8] = {3, 1, 4, 1, 5, 9, 2, 6};
int main(int argc, char **argv) {
  const int n = atoi(argv[1]), m = atoi(argv[2]);
  for (int i = 0; i < 1600; i++)
    x[i % 80] = (a[i / 40][i % 40] = rand()) + (b[i / 40][i % 40] = rand());
#pragma scop
)" + loops +
         R"(
#pragma endscop
  for (int i = 0; i < 1600; i++) printf("%u %u %u\n", a[i / 40][i % 40], c[i / 40][i % 40], y[i % 80]);
}
)";
}

/// Cuts a random stencil or product in a random way. Returns false if it has no array.
bool check_seed(unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&](const Words& choices) { return choices[random() % choices.size()]; };
  const auto loop = [&](const std::string& counter, const std::string& end) {
    return pick(
        {"for (int " + counter + " = 2; " + counter + " < " + end + "; " + counter + "++)",
         "for (int " + counter + " = " + end + "; " + counter + " >= 2; " + counter + "--)"});
  };
  const auto near = [&] {
    const std::string row = pick({"i", "i", "i - 1", "i + 1", "i - 2"});
    return "a[" + row + "][" + pick({"j", "j - 1", "j + 1"}) + "]";
  };
  const bool is_deep = random() % 2 == 0;
  std::string loops = pick({"", "for (int e = 0; e < n; e++) a[1][e] = x[e];",
                            "for (int e = 1; e < n; e++) a[e][1] += a[e - 1][1];"});
  if (is_deep) loops += loop("k", "m");
  loops += loop("i", "n");
  loops += loop("j", pick({"n", "m", "i"}));
  loops += "a[i][j] = 3 * " + near();
  loops += " + " + near();
  loops += " * " + pick(is_deep ? Words{"b[i][k]", "b[k][j]", "b[i][j]", "x[k]"}
                                : Words{"x[i]", "x[j]", "x[i + j]", "b[j][i]"});
  loops += ";" + pick({"", "for (int e = 0; e < n; e++) y[e] = a[e][e];"});
  Words options{"--strategy=" + pick({"diagonal", "orthogonal", "rectangular"}),
                "--fold=" + pick({"block", "cyclic", "block-cyclic(2)"})};
  if (is_deep)
    options.push_back("--projection=" + pick({"1,0,0", "0,1,0", "0,0,1", "1,1,1", "0,1,-1"}));
  INFO("seed " << seed << ": " << loops << Catch::Detail::stringify(options));

  const TemporaryFolder folder;
  write_file(folder / "in.c", program_with(loops));
  const Outcome drawn = run(Words{tool("toroid"), folder / "in.c", "--report=-"} + options);
  CHECK_THAT(drawn.errors, Catch::Equals("") || Catch::Contains("is illegal here"));
  if (drawn.status != 0) return false;
  Predicted(folder / "in.c", options)
      .run(kRankCounts.at(1 + random() % 4),
           {std::to_string(3 + random() % 9), std::to_string(random() % 9)});
  return true;
}

}  // namespace

TEST_CASE("the edit distance is a 6 x 6 array of 85 edges, and its cuts leave the known networks") {
  using Edges = std::map<std::pair<int, int>, long>;
  const Derived derived(GENERATE(kPair, kBatch));
  const SystolicArray& array = derived.arrays().front();
  CHECK(links_of(array) == std::set<poly::Row>{{1, 0}, {0, 1}, {1, 1}});
  const std::vector<Cell> cells = derived.cells(array, 6);
  REQUIRE(cells.size() == 36);

  const Network strips = form_network(
      cells, array.links(), [](const Cell& cell) { return static_cast<int>(cell[0] - 1) / 2; });
  CHECK(strips.edges == 85);
  CHECK(strips.superedges == Edges{{{0, 1}, 11}, {{1, 2}, 11}});

  const Network diagonals = form_network(cells, array.links(), [](const Cell& cell) {
    return (cell[1] - cell[0] > -2 ? 1 : 0) + (cell[1] - cell[0] > 1 ? 1 : 0);
  });
  CHECK(diagonals.supernodes == std::map<int, long>{{0, 10}, {1, 16}, {2, 10}});
  CHECK(diagonals.superedges == Edges{{{0, 1}, 4}, {{1, 0}, 4}, {{1, 2}, 4}, {{2, 1}, 4}});

  const auto rectangles = [&](long side, const poly::Matrix& links) {
    return form_network(cells, links,
                        [&](const Cell& cell) {
                          return static_cast<int>((cell[0] - 1) / (6 / side) * side +
                                                  (cell[1] - 1) / (6 / side));
                        })
        .superedges.size();
  };
  CHECK(rectangles(2, array.links()) == 5);
  CHECK(rectangles(3, array.links()) == 16);
  CHECK(rectangles(2, {{1, 0}, {0, 1}}) == 4);
  CHECK(rectangles(3, {{1, 0}, {0, 1}}) == 12);
}

TEST_CASE("the runtime's own cuts of the 6 x 6 array are the known ones") {
  CHECK_THAT(explanation({kPair, "--size=n=6,m=6", "--ranks=3"}),
             Catch::Contains("36 cells, 85 edges") &&
                 Catch::Contains("orthogonal on 3x1: 3 supernodes of 12, 12, 12 cells; 2 "
                                 "superedges: 0 -> 1 (11), 1 -> 2 (11)") &&
                 Catch::Contains("diagonal on 3x1: 3 supernodes of 10, 16, 10 cells; 4 superedges: "
                                 "0 -> 1 (4), 1 -> 0 (4), 1 -> 2 (4), 2 -> 1 (4)"));
  for (const auto& [path, sizes, small, large] :
       {std::tuple(kPair, "--size=n=6,m=6", "5", "16"),
        std::tuple(kProduct, "--size=n=6,m=6,p=6", "4", "12")}) {
    CHECK_THAT(explanation({path, sizes, "--grid=2x2"}),
               Catch::Contains(std::string("on 2x2: 4 supernodes of 9, 9, 9, 9 cells; ") + small +
                               " superedges"));
    CHECK_THAT(explanation({path, sizes, "--grid=3x3"}),
               Catch::Contains(std::string("4, 4, 4, 4, 4 cells; ") + large + " superedges"));
  }
}

TEST_CASE(
    "the product projects to a mesh along (0, 0, 1), and to a hexagonal array along (1, 1, 1)") {
  const Derived derived(kProduct);
  CHECK(derived.arrays().size() == 13);
  const SystolicArray& mesh = derived.arrays().front();
  CHECK(mesh.projection == poly::Row{0, 0, 1});
  CHECK(mesh.schedule == poly::Row{1, 1, 1});
  CHECK(mesh.flows == std::vector<Flow>{{"C", {0, 0, 1}}, {"A", {0, 1, 0}}, {"B", {1, 0, 0}}});
  CHECK(mesh.shape() == "mesh");
  CHECK(derived.cells(mesh, 4).size() == 16);

  const SystolicArray& hexagon = choose_array(derived.arrays(), {1, 1, 1}, {});
  CHECK(hexagon.schedule == poly::Row{1, 1, 1});
  CHECK(links_of(hexagon) == std::set<poly::Row>{{1, 0}, {0, 1}, {-1, -1}});
  CHECK(hexagon.shape() == "hexagonal array");
  CHECK(derived.cells(hexagon, 4).size() == 3 * 4 * 4 - 3 * 4 + 1);

  for (const SystolicArray& array : derived.arrays()) {
    CHECK(poly::is_zero(array.in_plane(array.projection)));
    CHECK(poly::dot(array.schedule, array.projection) != 0);
    for (const Flow& flow : array.flows) CHECK(poly::dot(array.schedule, flow.direction) > 0);
  }
}

TEST_CASE("every cut of one pair's array gives the distances from kitten to sitting") {
  const std::string cut = GENERATE("diagonal", "orthogonal", "rectangular", "sequential");
  CAPTURE(cut);
  Subject subject(kPair, {.toroid_flags = {"-ftoroid-strategy=" + cut}});
  for (const auto& [costs, distance, ranks] :
       {std::tuple(Words{"1", "1", "1"}, "3", 3), std::tuple(Words{"1", "1", "2"}, "5", 4),
        std::tuple(Words{"2", "3", "4"}, "10", 9)}) {
    CHECK_THAT(subject.launch(ranks, Words{"kitten", "sitting"} + costs).output,
               Catch::StartsWith(std::string("distance: ") + distance + "\n"));
    const RegionStats region = read_stats(subject.stats_path()).at(0);
    CHECK(region.strategy == cut);
    CHECK((region.total("messages_sent") == 0) == (cut == "sequential"));
  }
}

TEST_CASE("an orthogonal cut is a one-way chain, and a diagonal one a two-way chain") {
  const Words strings{"kitten", "mitten"};
  // Each strip passes on a row of D with the boundary's corner, and the letters of one string.
  const RegionStats strips = Predicted(kPair, {"--strategy=orthogonal"}).run(3, strings);
  CHECK(each(strips, "bytes_sent") == std::vector<double>{7 * 4 + 6, 7 * 4 + 6, 0});
  CHECK(each(strips, "entry_bytes") == std::vector<double>{0, 2, 2});
  const RegionStats diagonals = Predicted(kPair, {"--strategy=diagonal"}).run(3, strings);
  CHECK(each(diagonals, "messages_sent") == std::vector<double>{4, 8, 4});
}

TEST_CASE("operands of the mesh enter at its edge and pass from cell to cell") {
  const RegionStats mesh =
      Predicted(kProduct, {"--strategy=rectangular"}).run(9, {"6"}, {"TOROID_GRID=3x3"});
  constexpr double kPanel = 2 * 6 * 8;
  CHECK(each(mesh, "entry_bytes") ==
        std::vector<double>{0, kPanel, kPanel, kPanel, 0, 0, kPanel, 0, 0});
  CHECK(mesh.total("bytes_sent") == 12 * kPanel);
}

TEST_CASE("each spatial cut runs as predicted, folded either way") {
  const auto [path, options, sizes] = GENERATE(table<std::string, Words, std::vector<Words>>(
      {{kPair, {}, {{"intention_and_more", "execution_at_last"}, {"", "abc"}}},
       {kBatch, {}, {{"5", "9", "7"}, {"1", "2", "11"}}},
       {kProduct, {"--projection=0,0,1"}, {{"7", "9", "5"}, {"3", "2", "0"}}},
       {kProduct, {"--projection=1,1,1"}, {{"7", "9", "5"}, {"2", "1", "3"}}}}));
  const std::string cut = GENERATE("diagonal", "orthogonal", "rectangular");
  const std::string fold = GENERATE("block", "cyclic");
  CAPTURE(path, options, cut, fold);
  Predicted subject(path, options + Words{"--strategy=" + cut, "--fold=" + fold});
  const RegionStats region = subject.run(cut == "rectangular" ? 6 : 3, sizes[0]);
  CHECK(region.strategy == cut);
  CHECK(region.total("messages_sent") > 0);
  CHECK((region.grid == "2x3" || region.grid == "3x2") == (cut == "rectangular"));
  // Only cyclic folding brings the last strip's neighbour back to rank 0.
  if (cut == "orthogonal" && path != kBatch && options != Words{"--projection=1,1,1"})
    CHECK((region.ranks.back().at("messages_sent") > 0) == (fold == "cyclic"));
  if (fold == "block") subject.run(4, sizes[1]);
}

TEST_CASE("recurrences of other shapes have arrays too") {
  const auto [loops, options] = GENERATE(table<std::string, Words>(
      {// A filter: both operands are broadcasts, one along a diagonal and one in read-only memory.
       {"for (int i = 7; i < n; i++) for (int k = 0; k < 8; k++) y[i] += w[k] * x[i - k];",
        {"--strategy=rectangular", "--fold=block-cyclic(2)"}},
       // Sweeps in place: every link is two-way.
       {"for (int t = 0; t < m; t++) for (int i = 1; i < n; i++) for (int j = 1; j < n; j++)"
        "  a[i][j] = a[i - 1][j] + 3 * a[i][j + 1] + a[i + 1][j] * a[i][j - 1];",
        {"--strategy=rectangular"}},
       // A triangle that is filled from the bottom, through a scalar.
       {"for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++) {"
        "  const unsigned t = a[i + 1][j] ^ x[i]; a[i][j] = t * a[i][j - 1] + t; }",
        {"--strategy=diagonal"}},
       // A product that sums into a scalar, between other work.
       {"for (int i = 0; i < n; i++) y[i] = x[i + 1];"
        "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { unsigned s = y[j];"
        "  for (int k = 0; k < n; k++) s += a[i][k] * b[k][j]; c[i][j] = s; }",
        {"--strategy=orthogonal", "--projection=1,0,0"}}}));
  CAPTURE(loops);
  CHECK(Predicted("in.c", program_with(loops), options).run(4, {"17", "5"}).total("messages_sent") >
        0);
}

TEST_CASE("random recurrences run as predicted under random cuts") {
  int legal = 0;
  for (unsigned seed = 1; seed <= 8; ++seed) legal += check_seed(seed) ? 1 : 0;
  CHECK(legal >= 4);
}

// The long run: build/bin/toroid_tests '[cuts]' --rng-seed 1000
TEST_CASE("many more random cuts run too", "[.][cuts]") {
  check_seed(Catch::rngSeed() + GENERATE(range(100U, 160U)));
}

TEST_CASE("a farm sends each task out and its results back, and rank 0 only serves") {
  Predicted batch(kBatch, {"--strategy=temporal"});
  const RegionStats farm = batch.run(4, {"40", "6", "5"});
  CHECK(farm.strategy == "temporal");
  CHECK(farm.ranks.front().at("messages_sent") == 32);
  CHECK(farm.ranks.front().at("bytes_sent") == 40 * (6 + 5));
  CHECK(farm.ranks.front().at("compute_seconds") == 0);
  CHECK(farm.total("bytes_sent") == 40 * (6 + 5 + 7 * 6 * 4 + 4));
  for (const auto& rank : farm.ranks) CHECK(rank.at("messages_sent") > 0);
  batch.run(7, {"2", "3", "0"});
  batch.run(1);

  // Nine inner products, each of a row and a column.
  const RegionStats products = Predicted(kProduct, {"--strategy=temporal"}).run(3, {"3", "3", "5"});
  CHECK(products.total("messages_sent") == 2 * 9);
  CHECK(products.total("bytes_sent") == 9 * (5 + 5 + 1) * 8);
}

TEST_CASE("a farm gives the tasks to the worker that is free") {
  Predicted subject("uneven.c", R"(#include <stdio.h>
static unsigned rounds[16] = {300000000, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, state[16], flag;
int main(void) {
#pragma scop
  flag = 7;
  for (int task = 0; task < 16; task++)
    for (unsigned round = 0; round < rounds[task]; round++) state[task] = state[task] * 5 + 1;
#pragma endscop
  for (int task = 0; task < 16; task++) printf("%u %u\n", state[task], flag);
}
)",
                    {"--strategy=temporal"});
  const std::vector<double> results = each(subject.run(3), "messages_sent");
  CHECK(results[1] + results[2] == 16);
  CHECK(results[1] < results[2]);
}

TEST_CASE("the strategy systolic offers the legal cuts") {
  const auto offered = [](const std::string& path) {
    std::set<std::string> names;
    const llvm::json::Array regions = what_if({path, "--strategy=systolic"});
    for (const llvm::json::Value& candidate : *regions[0].getAsObject()->getArray("candidates"))
      if (candidate.getAsObject()->getBoolean("offered") == true)
        names.insert(candidate.getAsObject()->getString("strategy")->str());
    names.erase("serial");
    return names;
  };
  std::set<std::string> cuts{"diagonal", "orthogonal", "rectangular", "sequential"};
  CHECK(offered(kPair) == cuts);
  cuts.insert("temporal");
  CHECK(offered(kBatch) == cuts);
  CHECK(cuts.contains(Predicted(kProduct, {"--projection=1,1,1"}).run(4, {"9"}).strategy));
}

TEST_CASE("an illegal cut is an error that says why") {
  const std::vector<std::pair<Words, std::string>> problems{
      {{kPair, "--strategy=temporal"},
       "edit_distance.c:24:7: error: strategy 'temporal' is illegal here: a farm needs "
       "independent"},
      {{kPair, "--projection=1,1,1"}, "its two loops are a plane of cells already"},
      {{kProduct, "--projection=0,0,0"}, "the projection '0,0,0' is not a direction"},
      {{kProduct, "--fold=whole"}, "unknown folding 'whole'"},
      {{source_path("samples/workloads/shortest_paths.c"), "--strategy=diagonal"},
       "has no constant distance"}};
  for (const auto& [arguments, message] : problems) {
    const Outcome outcome = run(Words{tool("toroid"), "-o", "-"} + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Catch::Contains(message));
  }
}

}  // namespace toroid::testing
