#include <llvm/ADT/StringRef.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "commands/mpirun.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

constexpr int kSignalled = 128;

constexpr const char* kRegion = R"(
  int a[100];
  void fill(int first) {
  #pragma scop
    for (int i = 0; i < 100; i++) a[i] = i + first;
  #pragma endscop
  }
)";

/// The launcher does not wait for the ranks that it kills. One that nobody has reaped yet has ended
/// too.
bool ends_soon(const std::string& pid) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::string status;
    std::getline(std::ifstream("/proc/" + pid + "/stat"), status);
    if (status.empty() || status.find(") Z ") != std::string::npos) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return false;
}

}  // namespace

TEST_CASE("a fault on one rank ends the whole job with its status, and leaves no process or file") {
  // LLVM's OpenMP library keeps a file for each process.
  const Subject subject(source_path("test/programs/faults.c"),
                        {.flags = {"-fopenmp"}, .uses_clang = true});
  constexpr int kAnyFailure = -1;
  for (const auto& [fault, status] : std::map<std::string, int>{{"none", 0},
                                                                {"exit", 7},
                                                                {"quick_exit", 0},
                                                                {"_exit", 5},
                                                                {"abort", kSignalled + SIGABRT},
                                                                {"kill", kSignalled + SIGKILL},
                                                                {"memory", kAnyFailure},
                                                                {"interrupt", kAnyFailure}}) {
    const Outcome outcome = subject.launch(3, {fault});
    CAPTURE(fault, outcome.errors);
    CHECK((status == kAnyFailure ? outcome.status > 0 : outcome.status == status));
    if (fault == "memory") CHECK_THAT(outcome.errors, Catch::Contains("is out of memory"));
    std::istringstream pids(outcome.output);
    int ranks = 0;
    for (std::string pid; pids >> pid; ++ranks) {
      CHECK(ends_soon(pid));
      CHECK(std::ranges::none_of(
          std::filesystem::directory_iterator("/dev/shm"), [&](const auto& file) {
            return llvm::StringRef(file.path().native()).contains("_" + pid + "_");
          }));
    }
    CHECK(ranks == 3);
  }
}

TEST_CASE("an exception that nothing catches ends the whole job") {
  const Subject subject("throws.cpp", kRegion + std::string("int main() { fill(1); throw a[99]; }"),
                        {});
  const Outcome outcome = subject.launch(3);
  CHECK(outcome.status == kSignalled + SIGABRT);
  CHECK(llvm::StringRef(outcome.errors).count("terminate called") == 1);
}

TEST_CASE("any thread may end the program") {
  const Subject subject(
      "ends.cpp",
      "#include <cstdlib>\n#include <thread>\n" +
          (kRegion + std::string("int main() { std::thread([] { fill(1); std::exit(a[99] - 100); "
                                 "}).join(); return 1; }")),
      {{"-pthread"}});
  const Outcome outcome = subject.launch(3);
  CHECK(outcome.status == 0);
  CHECK(outcome.errors.empty());
  require_distributed(read_stats(subject.stats_path()));
}

TEST_CASE("a full disk or a killed translator leaves the old output whole") {
  const TemporaryFolder folder;
  const std::string input = source_path("samples/workloads/matmul.c");
  write_file(folder / "out.c", "old");
  // The limit on a file's size sends a fatal signal in the middle of the writing.
  CHECK(run({"sh", "-c", R"("$@"; exit $?)", "sh", "prlimit", "--fsize=8000", "--core=0",
             tool("toroid"), input, "-o", folder / "out.c"})
            .status != 0);
  CHECK(read_file(folder / "out.c") == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);

  const Words on_small_disk{
      "unshare",
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      R"(mount -t tmpfs -o size=8k none "$0" && cd "$0" && echo old >out.c || exit
                               "$@"; echo $? * && cat out.c)",
      folder.path()};
  if (const Outcome trial = run(on_small_disk); trial.status != 0) {
    WARN("a full disk is skipped, since no mount namespace can be made here: " << trial.errors);
    return;
  }
  const Outcome outcome = run(on_small_disk + Words{tool("toroid"), input, "-o", "out.c"});
  CHECK(outcome.output == "1 out.c\nold\n");
  CHECK_THAT(outcome.errors, Catch::Contains("cannot write 'out.c': No space left"));
}

TEST_CASE("the constructors of every shared library run once, in any link order") {
  const TemporaryFolder folder;
  const auto build_library = [&](const std::string& name, const Words& needs) {
    write_file(folder / (name + ".c"), R"(
      #define _GNU_SOURCE
      #include <errno.h>
      #include <stdio.h>
      #include <stdlib.h>
      __attribute__((constructor)) static void start(int count, char **words) {
        printf("%s %s %s %s\n", NAME, program_invocation_short_name, words[count - 1], getenv("WORD"));
        fflush(stdout);
      }
      __attribute__((destructor)) static void end(void) { puts(NAME); })");
    require_success(Words{"gcc", "-shared", "-fPIC", "-DNAME=\"" + name + "\"",
                          folder / (name + ".c"), "-o", folder / (name + ".so"),
                          "-Wl,--no-as-needed"} +
                    needs);
  };
  build_library("inner", {});
  build_library("outer", {folder / "inner.so"});
  const Subject subject("main.c",
                        kRegion + std::string("int main(void) { fill(1); return a[99] != 100; }"),
                        {.flags = {"-Wl,--no-as-needed", folder / "outer.so"}});
  const Outcome outcome = subject.launch(3, {"argument"}, {"WORD=variable"});
  CHECK(outcome.status == 0);
  CHECK(outcome.output ==
        "inner translated argument variable\nouter translated argument variable\nouter\ninner\n");
  require_distributed(read_stats(subject.stats_path()));
}

TEST_CASE("no plan waits for ever when every send is synchronous") {
  const TemporaryFolder folder;
  const std::string synchronous = preloading(source_path("test/programs/synchronous.c"), folder);
  for (const auto& [name, plans] : {std::pair("heat2d", 2), {"lu", 2}, {"matmul_int", 7}}) {
    Subject subject(source_path("samples/workloads/" + std::string(name) + ".c"));
    for (int plan = 0; plan < plans; ++plan)
      for (const std::string block : {"0", "3"})
        if (block == "0" || plans == 2)
          require_distributed(subject.check(
              6, {"40", "4"},
              {synchronous, "TOROID_PLAN=" + std::to_string(plan), "TOROID_CYCLIC=" + block}));
  }
}

TEST_CASE("a program that calls MPI itself keeps its ranks, and is told to use --library") {
  const TemporaryFolder folder;
  write_file(folder / "main.c",
             kRegion + std::string("int start(void); void finish(int *); int main(void) { "
                                   "fill(start()); finish(a + 99); }"));
  write_file(folder / "own.c", R"(
    #include <mpi.h>
    #include <stdio.h>
    static int rank;
    int start(void) {
      MPI_Init(0, 0);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      return rank;
    }
    void finish(int *last) {
      MPI_Allreduce(MPI_IN_PLACE, last, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      if (rank == 0) printf("%d\n", *last);
      MPI_Finalize();
    })");
  require_success({"mpicc", "-shared", "-fPIC", folder / "own.c", "-o", folder / "own.so"});
  for (const Words& own : {Words{folder / "own.c"},
                           {folder / "own.c", "-fno-pie", "-no-pie"},
                           {folder / "own.c", "-fno-plt"},
                           {folder / "own.so"}}) {
    CAPTURE(own);
    require_success(Words{"env", "TOROID_CC=mpicc", tool("toroid-cc"), folder / "main.c", "-o",
                          folder / "own"} +
                    own);
    const Outcome outcome =
        run(local_mpirun(3, {"TOROID_DISTRIBUTE=always"}) + Words{folder / "own"});
    CHECK(outcome.status == 0);
    CHECK(outcome.output == "300\n");
    CHECK_THAT(outcome.errors, Catch::Contains("translate them with --library"));
  }
}

}  // namespace toroid::testing
