#include "support/fill.h"

namespace toroid::testing {
namespace {

using Catch::Contains;

Words clang() { return {"clang-19", "-fplugin=" TOROID_BINARY_DIR "/lib/toroid-plugin.so"}; }

}  // namespace

TEST_CASE("the plugin makes the distributed object in one step") {
  const FillFolder folder;
  const Words flags = GENERATE(Words{"fill.c"}, Words{"-O2", "-g", "-fopenmp", "fill.c"},
                               Words{"-save-temps", "fill.c"}, Words{"-x", "c", "-"});
  CHECK(
      folder
          .require(clang() + Words{"-Wall", "-Wextra", "-DFACTOR=3", "-c", "-o", "fill.o"} + flags,
                   folder / "fill.c")
          .errors.empty());
  folder.require({tool("toroid-cc"), "fill.o", "main.c", "-o", "program"});
  folder.require_distributed_run();
}

TEST_CASE("the plugin leaves a file without regions as it is") {
  const FillFolder folder;
  const Words flags{"-O2", "-S", "main.c", "-o", "-"};
  CHECK(folder.require(clang() + flags).output == folder.require(Words{"clang-19"} + flags).output);
}

TEST_CASE("the plugin's messages are Clang's own") {
  const FillFolder folder;
  const Words compile =
      clang() + Words{"-c", "fill.c", "-DFACTOR=f()", "-fdiagnostics-format=vi", "-include", "f.h"};
  folder.write("f.h", "int f(void);\n");
  CHECK_THAT(folder.require(compile).errors,
             Contains("fill.c +3:40: warning: the region stays sequential: the call to 'f'") &&
                 Contains("    3 | for (int i") && Contains("note: move the call") &&
                 Contains("1 warning generated"));
  for (const char* silencer : {"-w", "-Wno-backend-plugin"})
    CHECK(folder.require(compile + Words{silencer}).errors.empty());
  for (const char* stricter : {"-Werror", "-fplugin-arg-toroid-strict"}) {
    const Outcome outcome = folder.attempt(compile + Words{stricter, "-o", "strict.o"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Contains("fill.c +3:40: error: the region"));
    CHECK(folder.attempt({"test", "-e", "strict.o"}).status == 1);
  }
}

TEST_CASE("the plugin reports each mistake once") {
  const FillFolder folder;
  folder.write("open.c", "void f(void) {\n#pragma scop\n}\n");
  const std::map<Words, std::string> problems{
      {{"fill.c"}, "fill.c:3:40: error: use of undeclared identifier 'FACTOR'"},
      {{"main.c", "-fplugin-arg-toroid-atuo"}, "Did you mean '--auto'"},
      {{"open.c", "-Wall", "-Werror"}, "open.c:2:1: error: '#pragma scop' has no matching"},
      {{"fill.c", "-DFACTOR=3", "-fplugin-arg-toroid-strategy=magic"}, "unknown strategy 'magic'"},
      {{"fill.c", "-DFACTOR=3", "-fplugin-arg-toroid-strategy=cannon"},
       "'cannon' is illegal here"}};
  for (const auto& [arguments, message] : problems) {
    const Outcome outcome = folder.attempt(clang() + Words{"-c"} + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Contains(message) && Contains("1 error generated"));
  }
}

TEST_CASE("the plugin takes the translator's options") {
  const FillFolder folder;
  folder.write("loops.c",
               "void f(int n, double a[n][n], int (*g)(void)) {\n"
               "  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] *= 2;\n"
               "  for (int i = 0; i < n; i++) a[i][0] = g();\n}\n");
  const Outcome outcome = folder.require(
      clang() + Words{"-c", "loops.c", "-fplugin-arg-toroid-auto", "-fplugin-arg-toroid-explain"});
  CHECK(folder.calls_runtime("loops.o"));
  CHECK_THAT(outcome.output, Contains("strategy partition"));
  CHECK_THAT(outcome.errors, Contains("loops.c:3:3: remark: passed over this loop"));
}

TEST_CASE("the plugin fuses multiply-adds as toroid-cc does") {
  const FillFolder folder;
  folder.write("add.c",
               "void f(int n, double *a, double x) {\n#pragma scop\n"
               "for (int i = 0; i < n; i++) a[i] += a[i] * x;\n#pragma endscop\n}\n");
  for (const std::string mode : {"off", "on", "fast"}) {
    const Words flags{"-O1", "-march=native", "-ffp-contract=" + mode, "-S", "add.c", "-o", "-"};
    CHECK(folder.require(clang() + flags).output ==
          folder.require(Words{"TOROID_CC=clang-19", tool("toroid-cc")} + flags).output);
  }
}

}  // namespace toroid::testing
