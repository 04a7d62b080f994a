#include <catch2/catch.hpp>
#include <filesystem>

#include "commands/mpirun.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

constexpr const char* kFill =
    "void fill(int n, double *a) {\n#pragma scop\nfor (int i = 0; i < n; i++) a[i] = i * "
    "FACTOR;\n#pragma endscop\n}\n";
constexpr const char* kMain =
    "#include <stdio.h>\nvoid fill(int, double *);\nint main(void) { double a[9]; fill(9, a); "
    "printf(\"%g\\n\", a[8]); return 0; }\n";

void require_distributed_run(const TemporaryFolder& folder, const std::string& program) {
  const Outcome outcome =
      run(local_mpirun(3, {"TOROID_DISTRIBUTE=always", "TOROID_STATS=" + folder / "stats"}) +
          Words{program});
  CHECK(outcome.output == "24\n");
  CHECK(require_distributed(read_stats(folder / "stats")).total("exit_bytes") == 48);
}

}  // namespace

TEST_CASE("bad input gets a message with its place, and leaves the old output whole") {
  const std::map<std::string, std::string> problems{
      {"void f(void) {\n  int x = ;\n}", "in.c:2:11: error: expected expression"},
      {"void f(void) {\n#pragma scop\n}", "in.c:2:1: error: '#pragma scop' has no matching"},
      {"void f(void) {\n#pragma endscop\n}", "in.c:2:1: error: '#pragma endscop' has no matching"},
      {"void f(void) {\n#pragma scop\n#pragma scop\n#pragma endscop\n}",
       "in.c:3:1: error: '#pragma scop' is nested"},
      {"void f(int n) {\n#pragma scop\nif (n) { n++;\n#pragma endscop\n}}",
       "in.c:4:1: error: '#pragma endscop' is not in the same block"},
      {"void f(void) {\n#pragma scop\n}\nvoid g(void) {\n#pragma endscop\n}",
       "in.c:5:1: error: '#pragma endscop' is not in the same block"},
      {"#pragma scop\nint x;\n#pragma endscop",
       "in.c:1:1: error: '#pragma scop' is not inside a function"},
      {"void f(void) {\n#pragma toroid fast\n#pragma scop\n#pragma endscop\n}",
       "in.c:2:1: error: unknown clause 'fast'"},
      {"void f(void) {\n#pragma toroid strict\n}",
       "in.c:2:1: error: '#pragma toroid' is not followed"},
  };
  const TemporaryFolder folder;
  write_file(folder / "out.c", "old");
  for (const auto& [text, message] : problems) {
    write_file(folder / "in.c", text + "\n");
    const Outcome outcome = run({tool("toroid"), folder / "in.c", "-o", folder / "out.c"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Catch::Contains(message));
    CHECK(read_file(folder / "out.c") == "old");
  }
}

TEST_CASE("a bad command line gets a message that names the cause") {
  const TemporaryFolder folder;
  const std::string input = folder / "in.c";
  write_file(input, "int x;\n");
  std::filesystem::create_symlink("/dev/full", folder / "full");
  const std::map<Words, std::string> problems{
      {{folder / "missing.c", "-o", "-"}, "missing.c': No such file"},
      {{folder.path(), "-o", "-"}, "is a directory"},
      {{input}, "no output file"},
      {{input, "-o", input}, "is the input file"},
      {{input, "-o", folder / "no/out.c"}, "cannot write"},
      {{input, "-o", folder / "full"}, "No space left"},
      {{input, "-o", "-", "--explian"}, "Did you mean '--explain'"},
      {{input, "-o", "-", "--strategy=magic"},
       "unknown strategy 'magic'; the strategies are partition"},
      {{input, "-o", "-", "-p", folder.path()}, "compile_commands.json"},
  };
  for (const auto& [arguments, message] : problems) {
    const Outcome outcome = run(Words{tool("toroid")} + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Catch::Contains(message));
  }
  CHECK(read_file(input) == "int x;\n");
}

TEST_CASE("the option --help lists the options, and --explain the reasoning") {
  CHECK_THAT(run({tool("toroid"), "--help"}).output, Catch::Contains("--strategy") &&
                                                         Catch::Contains("--strict") &&
                                                         !Catch::Contains("polly"));
  CHECK_THAT(run({tool("toroid-cc"), "--help"}).output, Catch::Contains("-ftoroid-OPTION"));
  const std::string text =
      run({tool("toroid"), source_path("samples/workloads/matmul_int.c"), "--explain"}).output;
  for (const char* part :
       {"dependences:\n    line 40 -> line 43", "strategy partition", "T = [-1 -1 1; 1 0 0; 0 1 0]",
        "A has pattern [1 0; -1 1] and moves west", "estimated costs for n = 1000",
        "choice with 4 ranks"})
    CHECK_THAT(text, Catch::Contains(part));
}

TEST_CASE("translated output passes through unchanged") {
  const TemporaryFolder folder;
  REQUIRE(
      run({tool("toroid"), source_path("samples/partitions/coupled.c"), "-o", folder / "once.c"})
          .status == 0);
  CHECK(run({tool("toroid"), folder / "once.c", "-o", "-"}).output == read_file(folder / "once.c"));
  CHECK(run({tool("toroid-cc"), folder / "once.c", "-o", folder / "program"}).status == 0);
}

TEST_CASE("output that is compiled with other flags than it was translated with is refused") {
  const TemporaryFolder folder;
  write_file(folder / "in.c",
             "void f(REAL *a) {\n#pragma scop\nfor (int i = 0; i < N - 1; i++) a[i] = 0;\n#pragma "
             "endscop\n}\n");
  REQUIRE(
      run({tool("toroid"), folder / "in.c", "-o", folder / "out.c", "--", "-DN=9", "-DREAL=float"})
          .status == 0);
  const Words compile{tool("toroid-cc"), "-c", folder / "out.c", "-o", folder / "out.o"};
  CHECK(run(compile + Words{"-DN=9", "-DREAL=float"}).status == 0);
  for (const Words& flags : {Words{"-DN=10", "-DREAL=float"}, Words{"-DN=9", "-DREAL=double"}})
    CHECK_THAT(run(compile + flags).errors, Catch::Contains("translate it again"));
}

TEST_CASE("the option -p takes the flags from compile_commands.json") {
  const TemporaryFolder folder;
  write_file(folder / "headers/factor.h", "#define FACTOR 3\n");
  write_file(folder / "fill.c", std::string("#include <factor.h>\n") + kFill);
  write_file(
      folder / "compile_commands.json",
      R"([{"directory": ")" + folder.path() +
          R"(", "file": "fill.c", "command": "gcc -Iheaders -fipa-pta -MD -c fill.c -o fill.o"}])");
  CHECK_THAT(run({tool("toroid"), folder / "fill.c", "-p", folder.path(), "-o", "-"}).output,
             Catch::Contains("toroid_run"));
}

TEST_CASE("toroid-cc stands in for the compiler, whatever the files are called") {
  const TemporaryFolder folder;
  const std::string odd = folder / "a b\\\"*/?\?/ $x @é";
  write_file(odd + "/factor.h", "#define FACTOR 3\n");
  write_file(odd + "/fill.c", std::string("#include \"factor.h\"\n") + kFill);
  write_file(folder / "main.c", kMain);
  const Words compiler{"env",     "-C",         folder.path(), tool("toroid-cc"), "-Wall",
                       "-Wextra", "-Wpedantic", "-Werror",     "-std=c11"};

  SECTION("in one step") {
    REQUIRE(run(compiler + Words{odd + "/fill.c", "main.c", "-o", "program"}).status == 0);
  }
  SECTION("in steps, with a dependency file and a response file") {
    REQUIRE(run(compiler + Words{"-c", "-MMD", odd + "/fill.c", "main.c"}).status == 0);
    CHECK_THAT(read_file(folder / "fill.d"), Catch::StartsWith("fill.o:") &&
                                                 Catch::Contains("é/fill.c") &&
                                                 Catch::Contains("factor.h"));
    write_file(folder / "objects", "fill.o main.o");
    REQUIRE(run(compiler + Words{"@objects", "-o", "program"}).status == 0);
  }
  SECTION("with the region in a shared library") {
    REQUIRE(run(compiler + Words{"-shared", "-fPIC", odd + "/fill.c", "-o", "libfill.so"}).status ==
            0);
    REQUIRE(run(compiler +
                Words{"main.c", "-L.", "-lfill", "-Wl,-rpath," + folder.path(), "-o", "program"})
                .status == 0);
  }
  require_distributed_run(folder, folder / "program");
  CHECK(read_stats(folder / "stats").at(0).file == odd + "/fill.c");
}

TEST_CASE("a region in a library that is loaded later runs on rank 0") {
  const TemporaryFolder folder;
  write_file(folder / "fill.c", kFill);
  REQUIRE(run({tool("toroid-cc"), "-DFACTOR=3", "-shared", "-fPIC", folder / "fill.c", "-o",
               folder / "fill.so"})
              .status == 0);
  const Subject subject("loader.c", R"(
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int argc, char **argv) {
      double a[9];
      void *library = dlopen(argv[argc - 1], RTLD_NOW);
      ((void (*)(int, double *))dlsym(library, "fill"))(9, a);
      printf("%g\n", a[8]);
      return dlclose(library);
    })",
                        {});
  const Outcome outcome = subject.launch(3, {folder / "fill.so"});
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "24\n");
}

TEST_CASE("the compiler's messages point to the user's lines") {
  const Subject subject(
      "lines.c", std::string("#define FACTOR 2\n") + kFill + "int main(void) { int unused; }\n",
      {.flags = {"-Wall"}});
  CHECK_THAT(subject.messages(), Catch::Contains("lines.c:7:22: warning: unused variable"));
}

}  // namespace toroid::testing
