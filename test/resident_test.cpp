// Arrays that stay on the ranks between regions.

#include <llvm/ADT/StringExtras.h>

#include <catch2/catch.hpp>
#include <set>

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
  Subject subject(source_path(path), {{"-Wall", "-Wextra", "-fopenmp"}});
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

TEST_CASE("every strategy for a product can take resident operands and leave its result") {
  Subject subject("powers.c", R"(
    #include <stdio.h>
    static void multiply(int n, unsigned (*c)[48], unsigned (*a)[48], unsigned (*b)[48]) {
    #pragma scop
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    #pragma endscop
    }
    int main(void) {
      static unsigned x[48][48], y[48][48], z[48][48];
      for (int i = 0; i < 48 * 48; i++) x[i / 48][i % 48] = i * i % 31, y[i / 48][i % 48] = i % 17;
      for (int t = 0; t < 3; t++) {
        multiply(45, z, x, y);
        multiply(47, x, z, y);
        multiply(45, y, x, x);
      }
      for (int i = 0; i < 48 * 48; i++) printf("%u %u %u ", x[i / 48][i % 48], y[i / 48][i % 48], z[i / 48][i % 48]);
    })",
                  {});
  std::set<std::string> strategies;
  for (int plan = 0; plan < 8; ++plan) {
    const RegionStats region =
        require_distributed(subject.check(8, {}, {"TOROID_PLAN=" + std::to_string(plan)}));
    strategies.insert(region.strategy);
    CHECK(region.total("exit_bytes") <= 3 * sizeof(unsigned[48][48]));
  }
  CHECK(strategies.size() >= 5);
}

TEST_CASE(
    "left to itself, a region moves to the ranks once that has paid, and back if it does not") {
  Subject subject("steps.c", R"(
    #include <stdio.h>
    #include <stdlib.h>
    #define N 2000000
    static double a[N], b[N];
    int main(int argc, char** argv) {
      const int steps = atoi(argv[1]);
      for (int t = 0; t < steps; t++) {
    #pragma scop
        for (int i = 0; i < N; i++) a[i] = a[i] * 0.5 + b[i] + i;
    #pragma endscop
        if (argc > 2) for (int i = 0; i < N; i += 1000) b[i] = a[i];
      }
      printf("%a", a[N - 1]);
    })",
                  {});
  // The cost model must believe that a second rank brings a second core.
  const Words settings{"TOROID_DISTRIBUTE=auto", "OMP_NUM_THREADS=1"};
  CHECK(subject.check(2, {"2"}, settings).at(0).distributed_calls == 0);
  const RegionStats steady = subject.check(2, {"300"}, settings).at(0);
  CHECK(steady.distributed_calls > 100);
  CHECK(border_bytes({steady}) < 2 * 2000000 * sizeof(double));
  CHECK(subject.check(2, {"300", "disturbed"}, settings).at(0).distributed_calls < 10);
}

TEST_CASE("a solver's grids stay on the ranks") {
  Subject subject(source_path("samples/workloads/poisson_solver.cpp"));
  const double grid = 302 * 302 * sizeof(double);
  const RegionStats region = require_distributed(subject.check(4, {"300", "200"}));
  // Three grids go out or come home, and each step has up to six rows of halo.
  CHECK(border_bytes({region}) < 3.1 * grid + 200 * 6 * 300 * sizeof(double));
  CHECK(border_bytes({region}) < 8 * grid);
  // One partial residual for each row.
  CHECK(region.total("bytes_sent") <= 200 * 300 * sizeof(double));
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
              {"mixed_regions", 40}},
             {"moving_subscript", "guarded_subscript", "forks", "changing_calls", "short_lives",
              "sizes_from_regions", "unpromised"});
}

TEST_CASE("C++ code between regions finds its arrays as it would have") {
  check_ways("test/programs/resident.cpp",
             {{"members", 3},
              {"swaps", 3},
              {"unique_pointers", 3},
              {"rows", 10},
              {"unwinding", 3},
              {"promised_unwinding", 3}},
             {"self_swaps", "false_swaps", "destructors", "operands", "misleading_text",
              "directives", "threads"});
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
  // Only halos come in, and nothing goes home.
  CHECK(border_bytes(regions) < 20 * 3500 * sizeof(double));
  CHECK(regions[0].total("exit_bytes") + regions[1].total("exit_bytes") == 0);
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
