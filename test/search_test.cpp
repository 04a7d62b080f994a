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

}  // namespace toroid::testing
