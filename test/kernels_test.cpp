// The code for one rank: each transformation must be made, and must change no bit.

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <catch2/catch.hpp>

#include "support/analysed.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

const std::string kKernels = source_path("test/programs/tuned_kernels.c");

/// Its regions, in order.
enum Region : std::uint8_t {
  Window,
  RowsSideBySide,
  Cutoff,
  IndependentOutputs,
  Elimination,
  Lattice,
  Chessboard
};

}  // namespace

TEST_CASE("tuned kernels are exact for whole and partial strips") {
  Subject subject(kKernels, {.flags = {"-march=native"}, .toroid_flags = {"-ftoroid-strict"}});
  for (int region = Window; region <= Chessboard; ++region) {
    CAPTURE(region);
    for (const auto& [ranks, size] : {std::pair(1, "300"), std::pair(3, "141"), std::pair(4, "5")})
      CHECK(called(subject.check(ranks, {size, std::to_string(region)})).distributed_calls == 1);
    subject.check(0, {"277", std::to_string(region)}, {"OMP_NUM_THREADS=3"});
  }

  // Both phases cut the same rows, so only a row's populations cross: 3 of 9, each way, each step.
  const RegionStats lattice =
      called(subject.check(2, {"100", std::to_string(Lattice)}, {"TOROID_GRID=2x1"}));
  CHECK(lattice.total("bytes_sent") == 20 * 2 * 3 * 98 * sizeof(double));

  // To list the squares of one colour would take longer than all the computing.
  CHECK(called(subject.check(2, {"300", std::to_string(Chessboard)},
                             {"TOROID_DISTRIBUTE=auto", "OMP_NUM_THREADS=1"}))
            .distributed_calls == 0);
}

TEST_CASE("kernels unroll short loops, fix the width of strips, speculate and use tiles") {
  const std::string code = require_success({tool("toroid"), kKernels, "-o", "-"}).output;
  llvm::SmallVector<llvm::StringRef> regions;
  llvm::StringRef(code).split(regions, "static toroid_region ");
  CHECK(regions[Window].count("TOROID_UNROLL") == 2);
  CHECK(regions[RowsSideBySide].contains(" == 7) {"));
  CHECK(regions[Cutoff].contains("TOROID_BEGIN_SPECULATION"));
  CHECK(regions[Cutoff].contains("needs_traps_off"));
  CHECK(!regions[Window].contains("needs_traps_off"));
  CHECK(regions[Elimination].contains(" pace=2"));
  CHECK(Analysed(kKernels, IndependentOutputs).mapping("partition").phases.size() == 1);

  const std::string careful =
      require_success({tool("toroid"), kKernels, "-o", "-", "--", "-include", "fenv.h"}).output;
  CHECK_THAT(careful, !Catch::Contains("SPECULATION"));
}

TEST_CASE("complex products run in register tiles, and recover infinities") {
  const TemporaryFolder folder;
  write_file(folder / "complex.c", R"(
    #include <complex.h>
    #include <fenv.h>
    #include <math.h>
    #include <stdio.h>
    double complex a[45][45], b[45][45], c[45][45];
    float complex p[45][45], q[45][45], r[45][45];
    static double plain(double value) { return isnan(value) ? NAN : value; }
    int main(int argc, char** argv) {
      const int n = 44 + argc;
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          p[i][j] = a[i][j] = __builtin_complex(sin(i + 3 * j + 1), cos(5 * i - j));
          q[i][j] = b[i][j] = __builtin_complex(cos(i * j + 2), sin(i - 7 * j + 0.5));
        }
      p[7][9] = a[7][9] = __builtin_complex(HUGE_VAL, nan(""));
      q[3][44] = b[3][44] = __builtin_complex(HUGE_VAL, -HUGE_VAL);
      for (int round = 0; round < 2; round++) {
        fesetround(round == 0 ? FE_TONEAREST : FE_UPWARD);
    #pragma scop
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) r[i][j] -= q[k][j] * p[k][i];
    #pragma endscop
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            printf("%a %a %a %a\n", plain(creal(c[i][j])), plain(cimag(c[i][j])),
                   plain(creal(r[i][j])), plain(cimag(r[i][j])));
      }
    })");
  const std::string code =
      require_success({tool("toroid"), folder / "complex.c", "-o", "-"}).output;
  CHECK(llvm::StringRef(code).count("TOROID_PAIRS_PRODUCT") >= 2);
  for (const bool uses_clang : {false, true})
    for (const char* target : {"-O2", "-march=native"}) {
      Subject subject(folder / "complex.c",
                      {{target, "-frounding-math", "-fno-tree-vectorize"}, {}, uses_clang});
      for (const int ranks : {1, 6}) require_distributed(subject.check(ranks));
    }
}

TEST_CASE("absolute values and extremes run on vectors, and keep zeros, NaN and flags") {
  const std::string path = source_path("test/programs/distances.c");
  const std::string code = require_success({tool("toroid"), path, "-o", "-"}).output;
  CHECK_THAT(code,
             Catch::Contains("TOROID_EXTREME(double") && Catch::Contains("TOROID_EXTREME(float"));
  CHECK_THAT(code, Catch::Contains("TOROID_VECTOR_FABS") && Catch::Contains("TOROID_VECTOR_ABS") &&
                       Catch::Contains("TOROID_VECTOR_EXTREME") &&
                       !Catch::Contains("TOROID_EACH_LANE"));
  for (const bool uses_clang : {false, true})
    for (const char* target : {"-O2", "-march=native"}) {
      Subject subject(path, {{target, "-frounding-math"}, {}, uses_clang});
      for (const int ranks : {1, 6}) require_distributed(subject.check(ranks), 7);
    }
}

TEST_CASE("a batch holds its sums in registers, unless a term reads them") {
  const auto batch = [](const std::string& end) {
    return R"(
      #include <stdio.h>
      float a[20][20][300];
      int main(int argc, char** argv) {
        const int n = 19 + argc, m = 299 + argc;
        for (int at = 0; at < n * n * m; at++) a[at % n][at / n % n][at / n / n] = 1.f / (9 + at % 31);
      #pragma scop
        for (int i = 0; i < n; i++)
          for (int j = 0; j < i; j++)
            for (int k = 0; k < )" +
           end + R"(; k++)
              for (int s = 0; s < m; s++) a[i][j][s] -= a[i][k][s] * a[j][k][s];
      #pragma endscop
        for (int at = 0; at < n * m; at++) printf("%a\n", a[n - 1][at % n][at / n]);
      })";
  };
  const TemporaryFolder folder;
  for (const std::string end : {"j", "i"}) {
    write_file(folder / "batch.c", batch(end));
    const std::string code =
        require_success({tool("toroid"), folder / "batch.c", "-o", "-"}).output;
    CHECK(llvm::StringRef(code).contains("toroid_sums") == (end == "j"));
    Subject subject(folder / "batch.c", {.flags = {"-march=native"}});
    for (const int ranks : {1, 2})
      CHECK(require_distributed(subject.check(ranks)).total("bytes_sent") == 0);
  }
}

TEST_CASE("the bounds of a box do not name its own counters") {
  // The partial minima are folded over one element, whose counter equals i % 4.
  Subject subject("bounds.c", R"(
    #include <stdio.h>
    unsigned f[40][900], least[4] = {-1u, -1u, -1u, -1u};
    int main(int argc, char** argv) {
      const int n = 39 + argc, m = 899 + argc;
    #pragma scop
      for (long i = 1; i < n; i++)
        for (long j = 0; j < m; j++) {
          f[i][j] = f[i - 1][m - 1 - j] * 5 + 77 * (i + j);
          least[i % 4] = f[i][j] < least[i % 4] ? f[i][j] : least[i % 4];
        }
    #pragma endscop
      for (int at = 0; at < 4; at++) printf("%u\n", least[at]);
    })",
                  {});
  require_distributed(subject.check(3));
}

TEST_CASE("rows with a pivot run in vectors, not as a wavefront") {
  const TemporaryFolder folder;
  write_file(folder / "paths.c", R"(
    void paths(int n, float d[n][n]) {
    #pragma scop
      for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
    #pragma endscop
    })");
  CHECK_THAT(require_success({tool("toroid"), folder / "paths.c", "-o", "-"}).output,
             Catch::Contains("TOROID_INDEPENDENT") && !Catch::Contains("toroid_strip = 12"));
}

}  // namespace toroid::testing
