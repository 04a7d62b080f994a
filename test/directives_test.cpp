// Regions among the program's own pragmas and preprocessor conditions.

#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {

TEST_CASE("regions keep the meaning of the directives and the types around them") {
  Subject subject("directives.c", R"(
    #include <stdio.h>
    double a[40], c[40], total;
    #define ATOMIC _Pragma("omp atomic")
    static void add(double x) {
      ATOMIC
      total += x;
    }
    int main(int argc, char** argv) {
      int n = 39 + argc, threads = 1, columns = 1, rows = 1, count = 0;
      for (int i = 0; i < n; i++) a[i] = i;
    #pragma scop
    #pragma omp parallel for lastprivate(threads, columns, rows)
      for (int i = 0; i < n; i++) c[i] = a[i], add(1), threads = i % 4, columns = i % 5, rows = i % 6;
    #pragma endscop
    #pragma scop
    #ifdef __clang__
    #pragma clang loop vectorize(enable)
    #else
    #pragma GCC ivdep
    #endif
      for (int i = 0; i < n; i++) c[i] *= 2;
    #pragma endscop
    #pragma omp parallel \
        num_threads(threads) reduction(+ : count)
      {
        count++;
    #pragma scop
    #pragma omp for
        for (int i = 0; i < n; i++) c[i] += a[i];
    #pragma endscop
    #pragma scop
        for (int i = 0; i < n; i++) add(a[i]);
    #pragma endscop
      }
    #pragma omp parallel for
    #pragma scop
      for (int i = 0; i < n; i++) c[i] += 1;
    #pragma endscop
    #pragma scop
      for (int i = 0; i < n; i++) {
    #if __GNUC__ >= 5
        c[i] *= 3;
    #endif
      }
    #pragma endscop
      double (*matrix)[columns] = (void*)c;
      printf("%d %g %g %g\n", count, total, matrix[2][1], ((double (*)[rows])c)[2][1]);
    })",
                  {{"-fopenmp"}});
  require_distributed(subject.check(2), 2);
  for (const std::string reason :
       {"'#pragma omp for' concerns threads that start outside the region",
        "in the call to 'add', '#pragma omp atomic' concerns threads",
        "the pragma before the region needs", "an '#if' picks its code by the compiler"})
    CHECK_THAT(subject.messages(), Catch::Contains(reason));
}

TEST_CASE("macros from the command line may have the names that generated code uses") {
  Subject subject("sizes.c", R"(
    #include <stdio.h>
    double A[40][40], C[40][40];
    int main(void) {
      for (int i = 0; i < 1600; i++) A[i / 40][i % 40] = i % 7;
    #pragma scop
      for (int i = 0; i < rows; i++)
        for (int j = 0; j < width; j++)
          for (int k = 0; k < size; k++) C[i][j] += A[i][k] * A[k][j];
    #pragma endscop
      printf("%g %d", C[20][3], rows);
    })",
                  {{"-Drows=30", "-Dwidth=20", "-Dsize=33"}, {}, GENERATE(false, true)});
  require_distributed(subject.check(2));
}

TEST_CASE("only real directives renumber lines or hide a header") {
  const TemporaryFolder folder;
  write_file(folder / "twice.h", R"(/* Do not add #pragma once here.
    #1 fills, and
    #2 fills again. */
    static int NAME(void) {
    #pragma scop
      for (int i = 0; i < 40; i++) a[i] += i;
    #pragma endscop
      return __LINE__;
    })");
  write_file(folder / "main.c", R"(#include <stdio.h>
    int a[40];
    #define NAME first
    #include "twice.h"
    #undef NAME
    #define NAME second
    #define START 700
    #line START "model.y"
    #include "twice.h"
    #if 0
    #line 900
    #endif
    int main(void) {
      printf("%d ", first());
      printf("%d ", second());
    #pragma scop
      for (int i = 0; i < 40; i++) a[i] *= 3;
    #pragma endscop
      printf("%d %s %d", a[30], __FILE__, __LINE__);
    })");
  require_distributed(Subject(folder / "main.c").check(2), 3);
}

TEST_CASE("lines keep their numbers, whatever ends them") {
  const std::string end = GENERATE("\r\n", "\r");
  std::string text;
  for (const std::string line : {"#include <stdio.h>", "int a[40];", "int main(void) {",
                                 "#pragma scop", "for (int i = 0; i < 40; i++) a[i] = i;",
                                 "#pragma endscop", R"(printf("%d %d", a[30], __LINE__);)", "}"})
    text += line + end;
  require_distributed(Subject("lines.c", text, {}).check(2));
}

}  // namespace toroid::testing
