// Regions whose shape depends on data: index arrays, rows of their own lengths, partial results.

#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {

TEST_CASE("an indirect read sends only the range that its indices span") {
  Subject subject("gather.cpp", R"(
    #include <cstdio>
    #include <span>
    #include <vector>
    void gather(std::span<double> y, std::span<const double> x, std::span<const int> index) {
    #pragma scop
      for (std::size_t i = 0; i < y.size(); ++i) y[i] = x[index[i]];
      for (double& value : y.subspan(1)) value *= 2;
    #pragma endscop
    }
    int main() {
      std::vector<double> x(100000, 1.5), y(100);
      std::vector<int> index(100);
      for (int i = 0; i < 100; ++i) x[index[i] = 70000 + i * 7 % 10] = i;
      gather(y, x, index);
      for (const double value : y) std::printf("%a ", value);
    })",
                  {{"-std=c++20"}, {"-ftoroid-strict"}});
  const double entry = require_distributed(subject.check(2)).total("entry_bytes");
  CHECK(entry >= 10 * sizeof(double));
  CHECK(entry <= 10 * sizeof(double) + 51 * sizeof(int));
}

TEST_CASE("an index array is not followed if the region writes it under another name") {
  Subject subject("renamed.c", R"(
    #include <stdio.h>
    enum { n = 50 };
    static void pick(long* fresh, const long* a, const long* b, const long* c, const double* x, double* y) {
    #pragma scop
      for (int i = 0; i < n; i++) fresh[i] = n - 1 - i;
      for (int i = 0; i < n; i++) y[i] = x[c[b[a[i]]]];
    #pragma endscop
    }
    static void chase(long* fresh, const long* next, double* y) {
    #pragma scop
      for (int i = 0; i < n; i++) fresh[i] = i / 2;
      for (int i = 0; i < n; i++) y[i] = next[next[next[next[i]]]];
    #pragma endscop
    }
    static void count(long* counts, const long* key, const long* bin) {
    #pragma scop
      for (int i = 0; i < n; i++) counts[bin[key[i]]] &= 7;
    #pragma endscop
    }
    int main(void) {
      long tables[4][n];
      double x[n], y[n];
      // The last table is no index array, so that call is distributed.
      for (int wild = 0; wild < 4; wild++) {
        for (int i = 0; i < 4 * n; i++) tables[i / n][i % n] = i / n == wild ? 1L << 44 : i * 7 % n, x[i % n] = i;
        pick(tables[wild], tables[0], tables[1], tables[2], x, y);
        printf("%g %g\n", y[1], y[48]);
      }
      long next[3 * n];
      for (int wild = 1; wild < 3; wild++) {
        for (int i = 0; i < 3 * n; i++) next[i] = i / n == wild ? 1L << 44 : n + i * 3 % n;
        chase(next + wild * n, next, y);
        printf("%g %g\n", y[1], y[48]);
      }
      for (int wild = 0; wild < 2; wild++) {
        // Each step makes the next key valid.
        for (int i = 0; i < n; i++) tables[0][i] = i > 0 && wild ? (1L << 44) + i % 8 : i % 8, tables[1][i] = (i + 1) % 8;
        for (int i = 8; i < n; i++) tables[0][i] = 1;
        count(tables[wild ? 0 : 2], tables[0], tables[1]);
        printf("%ld %ld\n", tables[0][7], tables[2][7]);
      }
    })",
                  {});
  const std::vector<RegionStats> regions = subject.check(2);
  REQUIRE(regions.size() == 3);
  for (const RegionStats& region : regions) {
    CHECK(region.distributed_calls == 1);
    CHECK(region.fallback_calls == region.calls - 1);
  }
}

TEST_CASE("a term that && skips raises no flag that its file can see, and never traps") {
  const std::string path = source_path("test/programs/skipped_terms.c");
  require_distributed(Subject(path, {{"-DSEES_FLAGS"}}).check(3, {"flags"}));
  Subject subject(path);
  require_distributed(subject.check(3, {"flags"}));
  CHECK(subject.check(3, {"traps"}).at(0).fallback_calls == 1);
}

TEST_CASE("a term that || skips neither overflows nor reads past an array, for the sanitizers") {
  Subject subject(source_path("test/programs/skipped_terms.c"),
                  {{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}});
  const Words settings{"ASAN_OPTIONS=detect_leaks=0"};
  require_distributed(subject.check(3, {"overflow"}, settings));
  CHECK(subject.check(3, {"bounds"}, settings).at(0).fallback_calls == 1);
}

TEST_CASE("a program's own checks become guards, and one that fails runs as it is written") {
  Subject subject("checks.cpp", R"(
    #include <cassert>
    #include <cstdio>
    #include <cstdlib>
    #include <stdexcept>
    #include <vector>
    static void die(const char* why) { std::puts(why); std::exit(3); }
    static double get(const double* x, int i, int n) { if (i < n) return x[i]; throw std::out_of_range("get"); }
    int main() {
      const std::vector<double> v(40, 1.5);
      std::vector<std::vector<double>> rows(40, std::vector<double>(7, 1.0));
      // The sizes are right, too large for `get`, too large for `at`, and negative.
      for (const auto [n, limit] : {std::pair(40, 40), {40, 30}, {1 << 30, 1 << 30}, {40, -1}}) {
        try {
    #pragma scop
          for (int i = 0; i < n; i++) {
            assert(i >= 0 && "counts up");
            if (limit < 0) die("negative");
            for (int j = 0; j < 7; j++)
              rows.at(i).at(j) += v.at(i) > 0 ? get(v.data(), i, limit) * j : 0;
          }
    #pragma endscop
        } catch (const std::out_of_range& error) {
          std::puts(error.what());
        }
        std::printf("%g %g\n", rows[7][3], rows[35][6]);
      }
    })",
                  {{"-std=c++17", "-D_GLIBCXX_ASSERTIONS"}, {"-ftoroid-strict"}});
  const RegionStats region = subject.check(3).at(0);
  CHECK(region.distributed_calls == 1);
  CHECK(region.fallback_calls == 3);
}

TEST_CASE("a jagged row sends its call back to the original loops") {
  Subject subject(source_path("test/cases/rows_with_their_own_lengths.cpp"));
  const std::vector<RegionStats> regions = subject.check(3);
  REQUIRE(regions.size() == 4);
  for (const RegionStats& region : regions) {
    CHECK(region.fallback_calls == 1);
    CHECK(region.distributed_calls == region.calls - 1);
  }
}

TEST_CASE("each rank reduces its own rows into a small array") {
  const auto [statement, columns] = GENERATE(table<std::string, int>({
      {"total[a[i * m + j] % 16] += 1;", 3},
      {"total[j] += a[i * m + j];", 3},
      {"total[j] = total[j] > a[i * m + j] ? total[j] : a[i * m + j];", 2},
  }));
  CAPTURE(statement);
  Subject subject("sums.c",
                  R"(
    #include <stdio.h>
    #include <stdlib.h>
    int main(int argc, char** argv) {
      const int n = 200000, m = atoi(argv[argc - 1]);
      int *a = malloc(sizeof(int) * n * m), *total = calloc(16, sizeof(int));
      for (int k = 0; k < n * m; ++k) a[k] = k % 1009;
    #pragma scop
      for (int i = 0; i < n; ++i)
        for (int j = 0; j < m; ++j) )" +
                      statement + R"(
    #pragma endscop
      for (int b = 0; b < 16; ++b) printf("%d ", total[b]);
    })",
                  {.toroid_flags = {"-ftoroid-strict", "-ftoroid-strategy=exchange"}});
  const RegionStats region = require_distributed(subject.check(4, {std::to_string(columns)}));
  const double input = 200000.0 * columns * sizeof(int);
  for (const int rank : {1, 2, 3})
    CHECK(region.ranks[rank].at("entry_bytes") == Approx(input / 4).epsilon(0.2));
  CHECK(region.total("bytes_sent") > 0);
  CHECK(region.total("bytes_sent") < input / 50);
}

TEST_CASE("a floating-point sum through an index array is split only with permission") {
  const TemporaryFolder folder;
  write_file(folder / "bins.c", R"(
    double weight[64];
    void add(int n, const unsigned char* bin, const double* x) {
    #pragma scop
      for (int i = 0; i < n; ++i) weight[bin[i] / 4] += x[i];
    #pragma endscop
    })");
  const Words command{tool("toroid"), folder / "bins.c", "-o", "-", "--strict"};
  CHECK_THAT(run(command).errors, Catch::Contains("written through the index array 'bin'"));
  CHECK(run(command + Words{"--reassociate"}).status == 0);
}

}  // namespace toroid::testing
