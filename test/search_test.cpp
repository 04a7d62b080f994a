#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {

TEST_CASE("the option --auto distributes programs whose pragmas were deleted") {
  const std::string name = GENERATE("matmul", "heat2d", "lu");
  std::string text = read_file(source_path("samples/workloads/" + name + ".c"));
  for (int pragma = 0; pragma < 2; ++pragma) text = llvm::Regex("#pragma (end)?scop").sub("", text);
  Subject subject(name + ".c", text, {.toroid_flags = {"-ftoroid-auto"}});
  CHECK_THAT(subject.messages(),
             Catch::Contains(
                 "note: passed over this loop: in the call to 'uniform', the static variable"));
  CHECK(require_distributed(subject.check(3, {"40", "3"})).total("exit_bytes") > 0);
}

TEST_CASE("the loops beside a statement with side effects are still distributed") {
  Subject subject("steps.c", R"(
    #include <stdio.h>
    static double a[200][200];
    int main(void) {
    #pragma scop
      for (int t = 0; t < 3; t++) {
        for (int i = 0; i < 200; i++)
          for (int j = 0; j < 200; j++) a[i][j] += i * t - j;
        printf("%d %a\n", __LINE__, a[199][7]);
        #pragma omp parallel for collapse(2)
        for (int i = 0; i < 200; i++)
          for (int j = 0; j < 200; j++) a[i][j] /= 3;
      }
    #pragma endscop
    })",
                  {.flags = {"-fopenmp"}});
  CHECK_THAT(subject.messages(), Catch::Contains("the call to 'printf' may have side effects"));
  CHECK(require_distributed(subject.check(3)).calls == 3);
}

TEST_CASE("scratch arrays need no entry and no exit") {
  Subject subject("scratch.c", R"(
    #include <stdio.h>
    static int out[64];
    static void declared(int n) {
    #pragma scop
      int table[n][n];
      const int last = n - 1;
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) table[i][j] = i * j % 7;
      for (int i = 0; i < n; i++) out[i] = table[i][last] + table[last - i][1];
    #pragma endscop
    }
    static void reused(int count, int n, int m) {
      static int table[40][40];
    #pragma scop
      for (int p = 0; p < count; p++) {
        for (int i = 0; i <= n; i++)
          for (int j = 0; j <= m; j++)
            table[i][j] = i == 0 || j == 0 ? p + i : table[i - 1][j] % 11 + table[i][j - 1];
        out[p] += table[n][m];
      }
    #pragma endscop
    }
    int main(int argc, char** argv) {
      declared(63 + argc);
      for (int i = 0; i < 64; i++) printf("%d ", out[i]);
      setbuf(stderr, argv[argc]);
      reused(64, 30 + argc, 20 + argc);
      for (int i = 0; i < 64; i++) printf("%d ", out[i]);
    })",
                  {{"-w"}, {"-ftoroid-strict"}});
  const std::vector<RegionStats> regions = subject.check(4);
  require_distributed(regions, 2);
  CHECK(regions[0].total("exit_bytes") <= sizeof(int[64]));
  CHECK(regions[1].strategy == "partition");
  CHECK(regions[1].total("entry_bytes") <= sizeof(int[64]));
}

TEST_CASE("a region is found in a header, however the compiler comes to it") {
  const TemporaryFolder folder;
  write_file(folder / "include/fill.h", R"(
    #include "stdint.h"
    static void fill(int n, int32_t* a) {
    #pragma scop
      for (int i = 0; i < n; i++) a[i] = i * i;
    #pragma endscop
    })");
  const std::string program =
      "#include <stdio.h>\nint main(void) { int a[50]; fill(50, a); printf(\"%d\", a[49]); }";
  Subject system("main.c", "#include <fill.h>\n" + program, {{"-isystem", folder / "include"}});
  require_distributed(system.check(2));

  write_file(folder / "forced.c", program);
  CHECK_THAT(run({tool("toroid"), folder / "forced.c", "-o", "-", "--", "-include",
                  folder / "include/fill.h"})
                 .errors,
             Catch::Contains("stays sequential: it is in a header that the command line includes"));
}

}  // namespace toroid::testing
