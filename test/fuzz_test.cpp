#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <catch2/catch.hpp>
#include <random>

#include "cost/machine_file.h"
#include "driver/options.h"
#include "plan/parse_grid.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

const Words kClauses{"strategy(cannon) reassociate",
                     "strategy=owner, explain",
                     "layout(a: block, whole) layout(b: cyclic, block-cyclic(4))",
                     "--layout=c:replicated --strict",
                     "layout(c: *, cyclic(3)) strategy(as-written)",
                     "mapping([-1 -1 1; 1 0 0; 0 1 0])",
                     "projection(1, 1, 0) fold(cyclic(2))",
                     "data discard(a, &b[0][0])",
                     "host"};

/// Valid texts, spoilt a little.
class Mutator {
 public:
  Mutator(unsigned seed, Words valid) : random_(seed), valid_(std::move(valid)) {}

  std::string next() {
    static const Words pieces{"(",
                              ")",
                              "[",
                              "]",
                              ",",
                              ":",
                              ";",
                              "=",
                              "-",
                              " ",
                              "\t",
                              "\r",
                              "\n",
                              "#",
                              "\"",
                              "\\",
                              "/*",
                              "%s",
                              "0",
                              "1",
                              "-1",
                              "2",
                              "32767",
                              "-32768",
                              "1073741824",
                              "9223372036854775807",
                              "99999999999999999999",
                              "1e999",
                              "nan",
                              "\xEF\xBB\xBF",
                              "\xC3\xA9",
                              "\xFF",
                              std::string(1, '\0')};
    std::string text = pick(valid_);
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
      const std::size_t at = below(text.size() + 1);
      const std::string& other = pick(valid_);
      switch (below(5)) {
        case 0: text.erase(at, 1 + below(6)); break;
        case 1: text.insert(at, pick(pieces)); break;
        case 2: text.insert(at, other.substr(below(other.size()), 1 + below(12))); break;
        case 3: text += " " + other; break;
        default:
          text.replace(std::min(text.find_first_of("0123456789", at), text.size()), 1,
                       pick(pieces));
      }
    }
    return text;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  const std::string& pick(const Words& words) { return words[below(words.size())]; }

  std::mt19937 random_;
  Words valid_;
};

/// `parse` must accept some of the texts, and refuse the others with a message.
void fuzz(unsigned seed, int count, const Words& valid,
          const std::function<void(const std::string&)>& parse) {
  Mutator mutator(seed, valid);
  int accepted = 0;
  for (int trial = 0; trial < count; ++trial) {
    const std::string text = mutator.next();
    CAPTURE(text);
    try {
      parse(text);
      ++accepted;
    } catch (const std::invalid_argument& problem) {
      if (*problem.what() == '\0') FAIL("the message is empty");
    }
  }
  CHECK(accepted > count / 100);
  CHECK(accepted < count);
}

void fuzz_parsers(unsigned seed, int count) {
  fuzz(seed, count, kClauses, [](const std::string& text) {
    Options options;
    apply_clauses(options, text);
    for (const ArrayLayout& layout : options.steering.layouts)
      REQUIRE(parse_layout(to_string(layout)).dimensions == layout.dimensions);
    for (const poly::Row& row : options.transform) REQUIRE(row.size() == options.transform.size());
  });
  fuzz(seed, count, {"2x3", "4", "16x16x2"}, [](const std::string& text) {
    const plan::Grid grid = plan::parse_grid(text, "the grid", {});
    REQUIRE(std::min({grid.rows, grid.columns, grid.layers}) >= 1);
    REQUIRE(1.0 * grid.rows * grid.columns * grid.layers <= plan::kMaxRanks);
  });
  fuzz(seed, count, {cost::machine_text({}), "toroid-machine 1\ncache_bytes = 1e6 # small\n"},
       [](const std::string& text) {
         const std::string written = cost::machine_text(cost::parse_machine(text, "given"));
         REQUIRE_NOTHROW(cost::parse_machine(written, "written"));
       });
}

/// Whatever the clauses say, the translator gives output or an error with its place.
void fuzz_pragmas(unsigned seed, int count) {
  const TemporaryFolder folder;
  Mutator mutator(seed, kClauses);
  const auto is_valid = [](const std::string& clauses) {
    try {
      Options options;
      apply_clauses(options, clauses);
      return true;
    } catch (const std::invalid_argument&) {
      return false;
    }
  };
  int translated = 0;
  for (int trial = 0; trial < count; ++trial) {
    std::string clauses = mutator.next();
    // Half of them get past the parser, to the stages that use them.
    while (trial % 2 == 0 && !is_valid(clauses)) clauses = mutator.next();
    write_file(
        folder / "f.c",
        "void f(int n, int a[n][n], int b[n][n], int c[n][n]) {\n#pragma toroid " + clauses + R"(
      #pragma scop
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
      #pragma endscop
      })");
    const Outcome outcome =
        run({tool("toroid"), folder / "f.c", "-o", folder / "out.c", "--diagnostics=json"});
    CAPTURE(clauses, outcome.errors);
    CHECK((outcome.status == 0 || (outcome.status == 1 && !outcome.errors.empty())));
    CHECK_THAT(outcome.errors, !Catch::Contains("the analysis failed"));
    for (const llvm::StringRef line : llvm::split(outcome.errors, '\n'))
      if (!line.empty()) CHECK(llvm::expectedToOptional(llvm::json::parse(line)).has_value());
    translated += outcome.status == 0 ? 1 : 0;
  }
  CHECK(translated > 0);
}

}  // namespace

TEST_CASE("spoilt clauses, grids and machine files are understood or refused") {
  fuzz_parsers(1, 10'000);
}

TEST_CASE("spoilt pragmas give output or an error") { fuzz_pragmas(1, 60); }

TEST_CASE("so do many more, from the seed that --rng-seed gives", "[.][long_fuzz]") {
  fuzz_parsers(Catch::rngSeed(), 300'000);
  fuzz_pragmas(Catch::rngSeed(), 600);
}

}  // namespace toroid::testing
