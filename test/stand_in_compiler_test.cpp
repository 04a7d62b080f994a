// toroid-cc and toroid-c++ in the place of a compiler.

#include <filesystem>

#include "support/fill.h"

namespace toroid::testing {
namespace {

using Catch::Contains;

Words driver(const std::string& compiler = "gcc") {
  return {"TOROID_CC=" + compiler, tool("toroid-cc")};
}

}  // namespace

TEST_CASE("toroid-cc stands in for the compiler, whatever the files are called") {
  const FillFolder folder;
  const std::string odd = folder / "a b\\\"*/?\?/ $x @é";
  write_file(odd + "/factor.h", "#define FACTOR 3\n");
  write_file(odd + "/fill.c", "#include \"factor.h\"\n" + kFill);
  const Words compiler = driver() + Words{"-Wall", "-Wextra", "-Wpedantic", "-Werror", "-std=c11"};

  SECTION("in one step") {
    folder.require(compiler + Words{odd + "/fill.c", "main.c", "-o", "program"});
  }
  SECTION("in steps, with a dependency file and a response file") {
    folder.require(compiler + Words{"-c", "-MMD", odd + "/fill.c", "main.c"});
    CHECK_THAT(read_file(folder / "fill.d"),
               Catch::StartsWith("fill.o:") && Contains("é/fill.c") && Contains("factor.h"));
    folder.write("objects", "fill.o main.o");
    folder.require(compiler + Words{"@objects", "-o", "program"});
  }
  SECTION("with the region in a shared library") {
    folder.require(compiler + Words{"-shared", "-fPIC", odd + "/fill.c", "-o", "libfill.so"});
    folder.require(compiler + Words{"main.c", "-L.", "-lfill", "-Wl,-rpath," + folder.path(), "-o",
                                    "program"});
  }
  folder.require_distributed_run();
  CHECK(read_stats(folder / "stats").at(0).file == odd + "/fill.c");
}

TEST_CASE("toroid-cc takes sources and libraries in every form") {
  const FillFolder folder;
  const Words compiler = driver() + Words{"-DFACTOR=3"};
  const Words output{"--output=program"};

  SECTION("a language that -x gives") {
    folder.write("fill.txt", kFill);
    folder.require(compiler + Words{"-xc", "fill.txt", "-x", "none", "main.c"} + output);
  }
  SECTION("standard input and a pipe") {
    folder.require(Words{"bash", "-c", R"(env "$@" -x c - <(cat fill.c) <main.c)", "bash"} +
                   compiler + output);
  }
  SECTION("nothing but a static library, made by a partial link") {
    folder.require(compiler + Words{"-r", "fill.c", "main.c", "-o", "both.o"});
    folder.require({"ar", "rcs", "libboth.a", "both.o"});
    folder.require(compiler + Words{"-L.", "-Wl,-Bstatic", "-lboth", "-Wl,-Bdynamic"} + output);
  }
  SECTION("more inputs than a command line holds") {
    folder.require(compiler + Words{"-c", "fill.c", "main.c"});
    folder.write("empty $.c", "");
    folder.require({"gcc", "-c", "empty $.c"});
    std::string objects = "fill.o main.o";
    for (int at = 0; at < 1000; ++at) objects += " '." + std::string(3000, '/') + "empty $.o'";
    folder.write("objects", objects);
    folder.require(compiler + Words{"@objects"} + output);
  }
  SECTION("C90") {
    folder.write("fill.c",
                 "void fill(int n, double *a) { int i;\n#pragma scop\nfor (i = 0; i < n; i++) a[i] "
                 "= i * FACTOR;\n#pragma endscop\n}\n");
    folder.require(compiler +
                   Words{GENERATE("-ansi", "-std=gnu89"), "-pedantic-errors", "fill.c", "main.c"} +
                   output);
  }
  SECTION("flags that only gcc knows, or values of them") {
    folder.require(compiler +
                   Words{"-O2", "-fipa-pta", "--param", "max-unroll-times=2", "-Wlogical-op",
                         "-fdiagnostics-format=json", "-flto=auto", "-fprofile-abs-path",
                         "-fsanitize-recover=bounds-strict", "-fno-gnu-unique", "fill.c",
                         "main.c"} +
                   output);
  }
  folder.require_distributed_run();
}

TEST_CASE("toroid-cc writes the files that the compiler would") {
  const std::string compiler = GENERATE("gcc", "clang-19");
  const Words flags =
      GENERATE(Words{"-c", "-MD"}, Words{"-c", "-MMD", "-MP", "-o", "src/x.obj"},
               Words{"-c", "-MMD", "-MT", "a b", "-MFdeps"}, Words{"-c", "-Wp,-MMD,deps"},
               Words{"-S", "-MMD"}, Words{"-E", "-P", "-o", "text.d"}, Words{"-MM", "-MF", "deps"},
               Words{"-fsyntax-only"}, Words{"-c", "--coverage", "-g", "-gsplit-dwarf"});
  const auto result_of = [&](const Words& command) {
    const FillFolder folder;
    folder.write("src/fill.c", "#include \"factor.h\"\n" + kFill);
    folder.write("src/factor.h", "#define FACTOR 3\n");
    folder.require(command + flags + Words{"src/fill.c"});
    return folder.require({"sh", "-c", "find . -type f | sort; cat *.d src/*.d deps; true"}).output;
  };
  INFO(compiler << " " << Catch::Detail::stringify(flags));
  CHECK(result_of(driver(compiler)) == result_of({compiler}));
}

TEST_CASE("a translation finds the headers that its source would") {
  const FillFolder folder;
  folder.write(
      "src/fill.c",
      "#include \"../up.h\"\n#define OWN \"config.h\"\n#include OWN\n#include <library.h>\n"
      "#define FACTOR (UP * OWN_ONE * LIBRARY_THREE)\n" +
          kFill);
  folder.write("up.h", "#define UP 1\n");
  folder.write("src/config.h", "#define OWN_ONE 1\n");
  folder.write("library/library.h", "#include \"config.h\"\n");
  folder.write("generated/config.h", "#define LIBRARY_THREE 3\n");
  folder.write("temporary/up.h", "#error this is someone else's file\n");
  folder.require(Words{"TMPDIR=temporary"} + driver(GENERATE("gcc", "clang-19")) +
                 Words{"-Ilibrary", "-Igenerated", "src/fill.c", "main.c", "-o", "program"});
  folder.require_distributed_run();
}

TEST_CASE("objects are reproducible, and debuggers and macros see the user's files") {
  const FillFolder folder;
  folder.write("src/factor.h",
               "#define FACTOR 3\nconst char *header(void) { return \"<\" __FILE__ \">\"; }\n");
  folder.write("src/fill.c", "#include \"factor.h\"\n" + kFill +
                                 "const char *last(void) { return \"<\" __FILE__ \">\"; }\n");
  const std::string compiler = GENERATE("gcc", "clang-19");
  INFO(compiler);
  for (const char* object : {"one.o", "two.o"})
    folder.require(driver(compiler) + Words{"-g", "-c", "src/fill.c", "-o", object});
  const std::string object = read_file(folder / "one.o");
  CHECK((object == read_file(folder / "two.o")));
  for (const char* name : {"<src/fill.c>", "<src/factor.h>"})
    CHECK(object.find(name) != std::string::npos);
  folder.require(driver(compiler) + Words{"one.o", "main.c", "-o", "program"});
  CHECK_THAT(folder.require({"llvm-symbolizer-19", "--obj=program", "last", "header"}).output,
             Contains("/src/fill.c:7") && Contains("/src/factor.h:2"));
}

TEST_CASE("the compiler underneath may be a wrapper, or have a launcher") {
  const FillFolder folder;
  folder.write("fill.c", "#include <mpi.h>\n#include <stdatomic.h>\n#define FACTOR 3\n" + kFill);
  folder.write("log.sh", "echo \"$1\" >>log; exec \"$@\"\n");
  folder.require(driver("env mpicc") + Words{"-c", "fill.c"});
  CHECK(folder.calls_runtime("fill.o"));
  folder.require({tool("toroid-cc"), "-ftoroid-strict", "sh", "-e", "log.sh", "--wrap", "mpicc",
                  "-o", "other.o", "-c", "fill.c"});
  CHECK(folder.calls_runtime("other.o"));
  CHECK(read_file(folder / "log") == "mpicc\n");
  CHECK_THAT(folder.require(driver() + Words{"--version"}).output,
             Catch::StartsWith("gcc") && Contains("\ntoroid-cc " TOROID_VERSION));
}

TEST_CASE("toroid-cc names what it cannot do") {
  const FillFolder folder;
  folder.write("region.h", kFill);
  folder.write("nested.c", "int f(void) { int g(void) { return 1; } return g(); }\n");
  folder.write("hidden.c", "#ifndef __clang__\n" + kFill + "#endif\n");
  folder.write("late.c", "#include \"missing.h\"\n" + kFill);
  const Words compiler = driver() + Words{"-DFACTOR=3"};
  folder.require(compiler + Words{"-E", "fill.c", "-o", "fill.i"});
  const std::vector<std::tuple<Words, int, std::string>> outcomes{
      {compiler + Words{"-static", "main.c", "fill.c"}, 1, "cannot link with -static"},
      {compiler + Words{"fill.c", "-o"}, 1, "'-o' needs a value"},
      {compiler + Words{"-c", "absent.c"}, 1, "absent.c: No such file"},
      {compiler + Words{"-c", "late.c"}, 1, "late.c:1:10: fatal error: missing.h"},
      {compiler + Words{"-c", "fill.c", "-ftoroid-strikt"}, 1, "Did you mean '--strict'"},
      {compiler + Words{"-c", "main.c", "-ftoroid-atuo"}, 1, "Did you mean '--auto'"},
      {compiler + Words{"-c", "fill.c", "-o", "./fill.c"}, 1, "'fill.c' is the input file"},
      {compiler + Words{"-c", "fill.i"}, 0, "stay sequential, since it is preprocessed"},
      {compiler + Words{"-c", "fill.i", "-ftoroid-strict"}, 1, "since it is preprocessed"},
      {compiler + Words{"-c", "hidden.c"}, 0, "an #if hides them from Clang"},
      {compiler + Words{"region.h"}, 0, "stay sequential, since it is precompiled"},
      {compiler + Words{"-c", "nested.c", "-ftoroid-auto"}, 0, "Clang cannot parse 'nested.c'"},
      {compiler + Words{"-c", "main.c", "-ftoroid-auto", "-ftoroid-x"}, 1, "Unknown command line"},
      {driver("no-such-cc") + Words{"-c", "fill.c"}, 1, "cannot find the program 'no-such-cc'"},
      {driver(tool("toroid-cc")) + Words{"-c", "main.c"}, 1, "calls toroid-cc again"},
  };
  for (const auto& [command, status, message] : outcomes) {
    const Outcome outcome = folder.attempt(command);
    CHECK_THAT(outcome.errors, Contains(message));
    CHECK(outcome.status == status);
  }
  CHECK(read_file(folder / "fill.c") == kFill);
}

TEST_CASE("an interrupted toroid-cc stops its compiler and leaves no temporary file") {
  const FillFolder folder;
  std::filesystem::create_directory(folder / "temporary");
  folder.write("slow.sh", "kill -TERM $PPID; exec sleep 600\n");
  const Outcome outcome =
      folder.require(Words{"TMPDIR=temporary", "sh", "-c", R"(env "$@"; echo $?)", "sh"} +
                     driver("sh slow.sh") + Words{"-c", "fill.c"});
  CHECK(outcome.output == "143\n");
  CHECK(std::filesystem::is_empty(folder / "temporary"));
}

}  // namespace toroid::testing
