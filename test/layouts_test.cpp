#include <catch2/catch.hpp>

#include "driver/options.h"
#include "random/generator.h"
#include "random/printer.h"
#include "random/trial.h"
#include "support/predicted.h"

namespace toroid::testing {
namespace {

std::string sample(const std::string& name) {
  return source_path("samples/layouts/" + name + ".c");
}

/// A program around `loops`, which may use the size n, the matrices A, B and C, x, y and total.
std::string program_with(const std::string& clauses, const std::string& loops) {
  return R"(#include <stdio.h>
#include <stdlib.h>
static unsigned A[32][32], B[32][32], C[32][32], x[32], y[32], total;
static const unsigned table[32] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
int main(int argc, char **argv) {
  const int n = atoi(argv[1]);
  for (int i = 0; i < 1024; i++)
    x[i % 32] = (A[i / 32][i % 32] = rand()) + (B[i / 32][i % 32] = rand());
#pragma toroid )" +
         clauses + "\n#pragma scop\n" + loops + R"(
#pragma endscop
  for (int i = 0; i < 1024; i++)
    printf("%u %u %u %u %u\n", A[i / 32][i % 32], B[i / 32][i % 32], C[i / 32][i % 32], y[i % 32], total);
}
)";
}

RegionStats run_with(const std::string& clauses, const std::string& loops, int ranks,
                     const std::string& size, const Words& settings = {}) {
  return Predicted("in.c", program_with(clauses, loops), {}).run(ranks, {size}, settings);
}

const std::string kProduct =
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { unsigned s = 0;"
    "  for (int k = 0; k < n; k++) s += A[i][k] * B[k][j]; C[i][j] = s; }";

/// Gives random layouts to the arrays of a random program, which must run as predicted.
void check_seed(unsigned seed) {
  random::Program program = random::generate_simple(seed);
  random::Region& region = program.steps[0].region;
  region.clauses = random_layouts(program, region);
  const TemporaryFolder folder;
  drop_illegal_clauses(program, folder.path());
  if (region.clauses.empty()) return;
  const std::string text = random::print({program}).text;
  INFO(text);
  Predicted subject("random.c", text, {});
  CHECK_THAT(subject.messages(), !Catch::Contains("analysis failed"));
  subject.check(kRankCounts.at(1 + seed % 4));
}

}  // namespace

TEST_CASE("as written, the three programs send 36, 21 and 12 messages") {
  const auto [name, messages, level] = GENERATE(table<std::string, int, int>(
      {{"one_nest", 36, 2}, {"split_inner_loop", 21, 1}, {"split_both_loops", 12, 0}}));
  const RegionStats written = Predicted(sample(name), {"--strategy=as-written"}).run(4);
  CHECK(written.strategy == "as-written");
  CHECK(written.total("messages_sent") == messages);
  CHECK(written.total("bytes_sent") == 36 * 8);

  // By default both orders are priced, and toroid's own is emitted.
  const llvm::json::Value region = what_if({sample(name), "--size=n=8", "--ranks=4"})[0];
  CHECK(number_in(candidate_in(region, "owner"), "messages") == 12);
  const llvm::json::Object priced = candidate_in(region, "as-written");
  REQUIRE(priced.getArray("movements")->size() == 1);
  const llvm::json::Object& movement = *priced.getArray("movements")->front().getAsObject();
  CHECK(movement.getString("statement") == "S2");
  CHECK(movement.getString("array") == "A");
  CHECK(number_in(movement, "level") == level);
  CHECK(number_in(movement, "messages") == messages);
  CHECK(number_in(movement, "seconds") == Approx(messages * 2e-6 + 36 * 8 / 4e9));
  CHECK(movement.getArray("routes")->size() == 12);
}

TEST_CASE("by default toroid splits the one nest, and sends 12 messages") {
  Predicted subject(sample("one_nest"));
  const RegionStats region = subject.run(4);
  CHECK(region.strategy == "owner");
  CHECK(region.total("messages_sent") == 12);
  CHECK(region.total("bytes_sent") == 36 * 8);
  subject.run(7, {"5"});
  subject.run(3, {"1"});
  CHECK_THAT(
      run({tool("toroid"), sample("one_nest"), "--explain", "--size=n=8", "--ranks=4"}).output,
      Catch::Contains("S2, line 24, gets A at loop level 0 (outside all loops): 12 messages") &&
          Catch::Contains("1 -> 2: A[4:5][2:3] in 1 message") &&
          Catch::Contains("gets A at loop level 2 (for each j, i): 36 messages"));
}

TEST_CASE("an array starts at its owners, and the layout decides what moves") {
  // The table is in read-only memory, so rank 0 must not receive into it.
  const auto [spread, elements] =
      GENERATE(table<std::string, int>({{"block", 3}, {"cyclic", 15}, {"block-cyclic(2)", 7}}));
  const RegionStats region =
      run_with("layout(table: " + spread + ") layout(y: " + spread + ")",
               "for (int i = 0; i < n - 1; i++) y[i] = table[i] + table[i + 1];", 4, "16");
  CHECK(region.total("bytes_sent") == 4 * elements);
  CHECK(region.total("entry_bytes") == 12 * 4);
}

TEST_CASE("a product moves nothing if its operands are replicated, and panels if they are not") {
  const Words grid{"TOROID_GRID=2x3"};
  CHECK(
      run_with("layout(C: block, block) layout(A: block, replicated) layout(B: replicated, block)",
               kProduct, 6, "12", grid)
          .total("messages_sent") == 0);
  CHECK(run_with("layout(C: cyclic, whole) layout(A: cyclic, whole) layout(B: replicated)",
                 kProduct, 3, "10")
            .total("messages_sent") == 0);
  const RegionStats blocks =
      run_with("layout(C: block, block) layout(A: block, block) layout(B: block, block)", kProduct,
               6, "12", grid);
  CHECK(blocks.total("messages_sent") == 6 * (2 + 1));
  CHECK(blocks.total("bytes_sent") == 6 * (2 + 1) * 6 * 4 * 4);
}

TEST_CASE("every rank computes a replicated array") {
  const RegionStats region =
      run_with("layout(x: replicated) layout(A: block, whole)",
               "for (int i = 0; i < n; i++) x[i] = 3 * x[i] + 1;"
               "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i][j] *= x[j];",
               3, "9");
  CHECK(region.total("messages_sent") == 0);
  CHECK(region.total("exit_bytes") == 6 * 9 * 4);
}

TEST_CASE("a value leaves in the outermost loop that its dependence allows") {
  // The recurrence crosses two cuts in each of 5 columns. Then its transpose goes in 6 messages.
  const std::string loops =
      "for (int j = 1; j < n; j++) for (int i = 1; i < n; i++) A[i][j] += A[i - 1][j];"
      "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) B[i][j] = A[j][i];";
  const std::string layouts = "layout(A: block, whole) layout(B: block, whole)";
  CHECK(run_with("strategy(as-written) " + layouts, loops, 3, "6").total("messages_sent") ==
        2 * 5 + 6);

  const TemporaryFolder folder;
  write_file(folder / "in.c", program_with(layouts, loops));
  CHECK_THAT(run({tool("toroid"), folder / "in.c", "--what-if"}).output,
             Catch::Contains("gets A at loop level 0 (in the steps of a pipeline"));
  Predicted(folder / "in.c").run(3, {"20"});
}

TEST_CASE("scalars and arrays without a layout go with the work that needs them") {
  const RegionStats region = run_with("layout(A: whole, block)",
                                      "for (int i = 0; i < n; i++) { const unsigned t = x[i] * 3;"
                                      "  for (int j = 0; j < n; j++) { B[i][j] = A[i][j] + t; "
                                      "A[i][j] = B[i][j] * t; total += A[i][j] == 0; } }",
                                      3, "9");
  CHECK(region.ranks.back().at("exit_bytes") == 2 * 9 * 3 * 4 + 4);
}

TEST_CASE("random programs follow random layouts as predicted") {
  check_seed(GENERATE(range(1U, 19U)));
}

// The long run: build/bin/toroid_tests '[layouts]' --rng-seed 1000
TEST_CASE("many more random layouts are followed too", "[.][layouts]") {
  check_seed(Catch::rngSeed() + GENERATE(range(100U, 200U)));
}

TEST_CASE("clauses may be spelt as options are") {
  Options options;
  apply_clauses(options,
                "strict, layout( A : block-cyclic( 4 ), * ) --layout=B:replicated "
                "--strategy=as-written fold(cyclic) projection(1, -1, 0) mapping([1 -1; 0 1])");
  REQUIRE(options.steering.layouts.size() == 2);
  CHECK(to_string(options.steering.layouts[0]) == "A: block-cyclic(4), whole");
  CHECK(options.steering.layouts[1].is_everywhere());
  CHECK(options.strict);
  CHECK(options.strategy == "as-written");
  CHECK(options.steering.fold == Spread{Spread::Kind::Cyclic});
  CHECK(options.steering.projection == poly::Row{1, -1, 0});
  CHECK(options.transform == poly::Matrix{{1, -1}, {0, 1}});
}

TEST_CASE("a mistake in a layout gets a message that names it") {
  const std::string copy =
      "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) B[i][j] = A[j][i];";
  const std::vector<std::tuple<std::string, Words, std::string>> problems{
      {"layout(D: block)",
       {},
       "in.c:9:1: error: the layout names 'D', but the region has no such array; it has A, B"},
      {"layout(n: block)", {}, "the layout names 'n', but the region has no such array"},
      {"layout(A: block)",
       {},
       "in.c:9:1: error: the layout of 'A' is for an array of dimension 1, but 'A' has dimension "
       "2"},
      {"layout(A: block, stripes)", {}, "unknown layout 'stripes'"},
      {"layout(A: block, cyclic(0))", {}, "'cyclic(0)' needs a block size"},
      {"layout(A: block, block-cyclic)", {}, "'block-cyclic' needs a block size"},
      {"layout(A: block, whole", {}, "the clause 'layout' lacks its ')'"},
      {"layout(A)", {}, "is not of the form ARRAY:DIMENSIONS"},
      {"layout(A: block, block, block, cyclic)", {}, "a grid has at most 3"},
      {"strategy(owner)", {}, "no array of the region has a layout"},
      {"layout(A: block, whole)", {"--strategy=partition"}, "it would not follow the layouts"},
      {"strict", {"--layout=D:block"}, "the layout names 'D'"},
      {"strict", {"--layout=B:block,whole,whole"}, "but 'B' has dimension 2"}};
  const TemporaryFolder folder;
  for (const auto& [clauses, options, message] : problems) {
    write_file(folder / "in.c", program_with(clauses, copy));
    const Outcome outcome = run(Words{tool("toroid"), folder / "in.c", "-o", "-"} + options);
    CHECK(outcome.status == 1);
    CHECK(outcome.output.empty());
    CHECK_THAT(outcome.errors, Catch::Contains(message));
  }
}

}  // namespace toroid::testing
