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
    static void pick(int n, long* fresh, const long* first, const int* second, const double* x, double* y) {
    #pragma scop
      for (int i = 0; i < n; i++) fresh[i] = n - 1 - i;
      for (int i = 0; i < n; i++) y[i] = x[second[first[i]]];
    #pragma endscop
    }
    int main(void) {
      long wild[50], other[50];
      int second[50];
      double x[50], y[50];
      for (int i = 0; i < 50; i++) wild[i] = 1L << 44, second[i] = i * 7 % 50, x[i] = i;
      for (int call = 0; call < 2; call++) {
        pick(50, call == 0 ? wild : other, wild, second, x, y);
        printf("%g %g\n", y[1], y[48]);
      }
    })",
                  {});
  const RegionStats region = subject.check(2).at(0);
  CHECK(region.fallback_calls == 1);
  CHECK(region.distributed_calls == 1);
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
