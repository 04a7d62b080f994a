// The translator's command line.

#include <catch2/catch.hpp>
#include <filesystem>

#include "commands/message.h"
#include "support/fill.h"

namespace toroid::testing {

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

TEST_CASE("the translator neither takes isl from LLVM nor offers it its own") {
  const std::string symbols = run({"nm", "--dynamic", tool("toroid")}).output;
  CHECK(symbols.find("__gmpz_add") != std::string::npos);
  CHECK(symbols.find(" isl_") == std::string::npos);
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
  const FillFolder folder;
  folder.write("headers/factor.h", "#define FACTOR 3\n");
  folder.write("fill.c", "#include <factor.h>\n" + kFill);
  folder.write("build/includes.rsp", "-I../headers");
  folder.write("build/compile_commands.json",
               R"([{"directory": ")" + folder / "build" + R"(", "file": "../fill.c",
                    "command": "gcc @includes.rsp -fipa-pta -MD -c ../fill.c -o fill.o"}])");
  folder.require({tool("toroid"), "fill.c", "-p", "build", "-o", "out.c"});
  CHECK_THAT(read_file(folder / "out.c"), Catch::Contains("toroid_run"));
}

TEST_CASE("the translator is a filter from standard input to standard output") {
  const FillFolder folder;
  folder.write("factor.h", "#define FACTOR 3\n");
  folder.write("input", "#include \"factor.h\"\n" + kFill);
  folder.write("out.c", folder.require({tool("toroid"), "-", "-o", "-"}, folder / "input").output);
  folder.require({tool("toroid-cc"), "out.c", "main.c", "-o", "program"});
  folder.require_distributed_run();

  folder.write("input", "constexpr auto FACTOR = int{3};\n" + kFill);
  for (const char* flag : {"-xc++", "-std=c++17"})
    CHECK_THAT(
        folder.require({tool("toroid"), "-", "-o", "-", "--", flag}, folder / "input").output,
        Catch::Contains("toroid_run"));
}

TEST_CASE("a depfile has Make translate again when a header changes or goes") {
  const FillFolder folder;
  const std::string header = "a b#$c/factor.h";
  folder.write(header, "#define FACTOR 3\n");
  folder.write("fill.c", "#include \"" + header + "\"\n" + kFill);
  folder.write("Makefile", "out.c: fill.c\n\t$(TOROID) $< -o $@ --depfile=out.d\n-include out.d\n");
  const Words make{"TOROID=" + tool("toroid"), "make"};
  folder.require(make);
  CHECK(folder.attempt(make + Words{"--question"}).status == 0);
  folder.require({"touch", "--date=tomorrow", header});
  CHECK(folder.attempt(make + Words{"--question"}).status == 1);
  std::filesystem::remove(folder / header);
  folder.write("fill.c", "#define FACTOR 3\n" + kFill);
  folder.require(make);
}

TEST_CASE("no output replaces a header, or another output") {
  const FillFolder folder;
  folder.write("factor.h", "#define FACTOR 3\n");
  folder.write("fill.c", "#include \"factor.h\"\n" + kFill);
  const Words translate{tool("toroid"), "fill.c", "-o"};
  for (const Words& outputs : {Words{"./factor.h"}, Words{"out.c", "--depfile=factor.h"}})
    CHECK_THAT(folder.attempt(translate + outputs).errors,
               Catch::Contains("is a header of the input"));
  CHECK_THAT(folder.attempt(translate + Words{"out.c", "--depfile=./out.c"}).errors,
             Catch::Contains("two outputs"));
  CHECK(read_file(folder / "factor.h") == "#define FACTOR 3\n");
}

TEST_CASE("messages are coloured on a terminal, or as the flags say") {
  const FillFolder folder;
  // The first is the translator's warning, and the second the parser's error.
  for (const std::string factor : {"-DFACTOR=unknown()", "-DFACTOR="}) {
    const auto is_coloured = [&](const std::string& start, const std::string& flag) {
      const std::string output =
          folder
              .attempt({"TERM=xterm", "NO_COLOR=", "TOROID=" + tool("toroid"), "script", "-qc",
                        start + " \"$TOROID\" fill.c -o out.c -- '" + factor + "' " + flag,
                        "/dev/null"})
              .output;
      REQUIRE_THAT(output, Catch::Contains("fill.c:3:"));
      return output.find("\033[") != std::string::npos;
    };
    CHECK(is_coloured("", ""));
    CHECK(!is_coloured("NO_COLOR=1", ""));
    CHECK(!is_coloured("", "-fdiagnostics-color=never"));
    CHECK(!is_coloured("", "2>&1 | cat"));
    CHECK(is_coloured("", "-fdiagnostics-color=always 2>&1 | cat"));
  }
}

TEST_CASE("messages come as JSON on request") {
  const FillFolder folder;
  const std::string name = "a\":1:\n.c";
  folder.write(name, kFill);
  for (const auto& [factor, kind] : {std::pair("-DFACTOR=unknown()", llvm::SourceMgr::DK_Warning),
                                     std::pair("-DFACTOR=", llvm::SourceMgr::DK_Error)}) {
    const std::string errors =
        folder.attempt({tool("toroid"), name, "-o", "out.c", "--diagnostics=json", "--", factor})
            .errors;
    const Message first = from_json_line(llvm::StringRef(errors).split('\n').first).value();
    CHECK(first.kind == kind);
    CHECK(first.location.file == name);
    CHECK(first.location.line == 3);
  }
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
  const Subject subject("lines.c",
                        "#define FACTOR 2\n" + kFill + "int main(void) { int unused; }\n",
                        {.flags = {"-Wall"}});
  CHECK_THAT(subject.messages(), Catch::Contains("lines.c:7:22: warning: unused variable"));
}

}  // namespace toroid::testing
