// Arrays that stay on the ranks between regions.

#include <llvm/ADT/StringExtras.h>

#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

double border_bytes(const std::vector<RegionStats>& regions) {
  double bytes = 0;
  for (const RegionStats& region : regions)
    bytes += region.total("entry_bytes") + region.total("exit_bytes");
  return bytes;
}

/// Each way runs 40 steps or more on arrays of 4000 doubles, and so moves over 50 of them if
/// nothing stays. The map gives the most that it may move.
void check_ways(const std::string& path, const std::map<std::string, double>& most_arrays,
                const Words& others) {
  Subject subject(source_path(path), {{"-Wall", "-Wextra", "-pthread"}});
  CHECK(llvm::StringRef(subject.messages()).count("[-W") <=
        llvm::StringRef(subject.plain_messages()).count("[-W"));
  Words all = others;
  for (const auto& [way, most] : most_arrays) {
    CAPTURE(way);
    const double arrays = border_bytes(subject.check(3, {way})) / (4000 * sizeof(double));
    CHECK(arrays > 0.5);
    CHECK(arrays < most);
    all.push_back(way);
  }
  // The way that exits must come last.
  std::ranges::stable_partition(all, [](const std::string& way) { return way != "exits"; });
  subject.check(2, all);
  subject.check(4, all, {"TOROID_GRID=2x2"});
  subject.check(7, all, {"TOROID_CYCLIC=5", "TOROID_PLAN=1"});
  subject.check(3, all, {"TOROID_DISTRIBUTE=auto"});
  Subject(source_path(path), {{"-pthread"}, {}, true}).check(3, all);
}

}  // namespace

TEST_CASE("a solver's grids stay on the ranks") {
  Subject subject(source_path("samples/workloads/poisson_solver.cpp"));
  const double grid = 302 * 302 * sizeof(double);
  const RegionStats region = require_distributed(subject.check(4, {"300", "200"}));
  CHECK(border_bytes({region}) < 4 * grid);
  // Six rows of halo in each step, and one partial residual for each row.
  CHECK(region.total("bytes_sent") <= 200 * 7 * 300 * sizeof(double));
}

TEST_CASE("C code between regions finds its arrays as it would have") {
  check_ways("test/programs/resident.c",
             {{"plain", 3},
              {"probes", 3},
              {"rare_output", 7},
              {"returns", 3},
              {"jumps", 5},
              {"long_jump", 3},
              {"exits", 3},
              {"promised", 5},
              {"mixed_regions", 15}},
             {"moving_subscript", "guarded_subscript", "forks", "changing_calls", "short_lives",
              "sizes_from_regions", "unpromised"});
}

TEST_CASE("C++ code between regions finds its arrays as it would have") {
  check_ways("test/programs/resident.cpp",
             {{"members", 3},
              {"swaps", 3},
              {"unique_pointers", 3},
              {"rows", 7},
              {"unwinding", 3},
              {"promised_unwinding", 3}},
             {"self_swaps", "false_swaps", "destructors", "operands", "threads"});
}

TEST_CASE("an array that only regions use is never on rank 0 as a whole") {
  const auto [name, start, pragma, end] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"freed.c",
           "double *a = malloc(N * N * sizeof *a), *b = malloc(N * N * sizeof *b), *c = a; a = c;",
           "", "free(a); free(b);"},
          {"static.c", "static double a[N * N], b[N * N];", "", ""},
          {"owned.cpp", "std::unique_ptr<double[]> a(new double[N * N]), b(new double[N * N]);",
           "#pragma toroid data discard(a.get(), b.get())", ""},
      }));
  CAPTURE(name);
  Subject subject(name, R"(
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    #ifdef __cplusplus
    #include <memory>
    #endif
    #define N 3500L
    int main(void) {
      )" + start + R"(
      double largest = 0;
      )" + pragma + R"(
      {
    #pragma scop
        for (long i = 0; i < N; i++)
          for (long j = 0; j < N; j++) a[i * N + j] = b[i * N + j] = (i * 7 + j) % 13;
    #pragma endscop
        for (int t = 0; t < 2; t++) {
    #pragma scop
          for (long i = 1; i < N - 1; i++)
            for (long j = 1; j < N; j++) b[i * N + j] = a[(i - 1) * N + j] + a[i * N + j - 1];
          for (long i = 0; i < N; i++)
            for (long j = 0; j < N; j++) {
              a[i * N + j] = 0.4 * b[i * N + j];
              largest = a[i * N + j] > largest ? a[i * N + j] : largest;
            }
    #pragma endscop
          printf("%a\n", largest);
        }
      }
      )" + end + R"(
      struct rusage usage;
      getrusage(RUSAGE_SELF, &usage);
      fprintf(stderr, "resident %ld\n", usage.ru_maxrss);
      return 0;
    })",
                  {.toroid_flags = {"-ftoroid-strict"}});
  const std::vector<RegionStats> regions = subject.check(4);
  require_distributed(regions, 2);
  CHECK(border_bytes(regions) == 0);
  long kilobytes = 0;
  REQUIRE(llvm::to_integer(
      llvm::StringRef(subject.launch(4).errors).split("resident ").second.split('\n').first,
      kilobytes));
  // Half of what the two arrays take.
  CHECK(kilobytes * 1024 < 3500L * 3500 * 8);
}

TEST_CASE("a data scope explains itself, or says why it has no effect") {
  const auto translate = [](const std::string& before, const std::string& between) {
    const TemporaryFolder folder;
    write_file(folder / "loop.c", "void save(double*);\nvoid f(int n, double* a) {\n" + before +
                                      "\nfor (int t = 0; t < n; ++t) {\n#pragma scop\n"
                                      "for (int i = 0; i < n; ++i) a[i] *= 2;\n#pragma endscop\n" +
                                      between + "\n}}");
    const Outcome outcome = run({tool("toroid"), folder / "loop.c", "--explain"});
    return outcome.output + outcome.errors;
  };
  CHECK_THAT(translate("", "a[0] = t;"), Catch::Contains("loop.c:4: data scope") &&
                                             Catch::Contains("loop.c:8: a[0] comes home"));
  CHECK_THAT(translate("", "save(a);"), !Catch::Contains("data scope"));
  CHECK_THAT(translate("", "#pragma omp barrier"), !Catch::Contains("data scope"));
  CHECK_THAT(translate("#pragma toroid data", "save(0);"), Catch::Contains("loop.c:4: data scope"));
  CHECK_THAT(translate("#pragma toroid data", "double big[99]; save(big);"),
             Catch::Contains(
                 "loop.c:8:1: warning: the data scope has no effect: 'big' may take an array"));
  CHECK_THAT(translate("#pragma toroid data\nsave(a);", ""),
             Catch::Contains("the next statement reaches no region"));
  CHECK_THAT(translate("#pragma toroid data keep(a)", ""),
             Catch::Contains("error: the only clause of"));
}

}  // namespace toroid::testing
