#include <catch2/catch.hpp>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "commands/mpirun.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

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

TEST_CASE("a fault on one rank ends the whole job, with a status that tells it") {
  const Subject subject(source_path("test/programs/faults.c"));
  constexpr int kSignalled = 128;
  constexpr int kAnyFailure = -1;
  for (const auto& [fault, status] : std::map<std::string, int>{{"exit", 7},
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
    for (std::string pid; pids >> pid; ++ranks) CHECK(ends_soon(pid));
    CHECK(ranks == 3);
  }
}

TEST_CASE("no plan waits for ever when every send is synchronous") {
  const TemporaryFolder folder;
  REQUIRE(run({"mpicc", "-shared", "-fPIC", source_path("test/programs/synchronous.c"), "-o",
               folder / "shim.so"})
              .status == 0);
  for (const auto& [name, plans] : {std::pair("heat2d", 2), {"lu", 2}, {"matmul_int", 7}}) {
    Subject subject(source_path("samples/workloads/" + std::string(name) + ".c"));
    for (int plan = 0; plan < plans; ++plan)
      for (const std::string block : {"0", "3"})
        if (block == "0" || plans == 2)
          require_distributed(
              subject.check(6, {"40", "4"},
                            {"LD_PRELOAD=" + folder / "shim.so",
                             "TOROID_PLAN=" + std::to_string(plan), "TOROID_CYCLIC=" + block}));
  }
}

TEST_CASE("a program that calls MPI itself keeps its ranks, and is told to use --library") {
  const TemporaryFolder folder;
  write_file(folder / "own.c", R"(
    #include <mpi.h>
    #include <stdio.h>
    int a[100];
    int main(void) {
      MPI_Init(0, 0);
      int rank;
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    #pragma scop
      for (int i = 0; i < 100; i++) a[i] = i + rank;
    #pragma endscop
      MPI_Allreduce(MPI_IN_PLACE, a, 100, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      if (rank == 0) printf("%d\n", a[99]);
      MPI_Finalize();
    })");
  REQUIRE(run({"env", "TOROID_CC=mpicc", tool("toroid-cc"), folder / "own.c", "-o", folder / "own"})
              .status == 0);
  const Outcome outcome =
      run(local_mpirun(3, {"TOROID_DISTRIBUTE=always"}) + Words{folder / "own"});
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "300\n");
  CHECK_THAT(outcome.errors, Catch::Contains("translate them with --library"));
}

}  // namespace toroid::testing
