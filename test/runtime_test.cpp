#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

std::string program(const std::string& name) { return source_path("test/programs/" + name); }

}  // namespace

TEST_CASE("the policy decides whether a call is distributed") {
  Subject subject(source_path("samples/workloads/matmul.c"));
  CHECK(subject.check(2, {"8"}, {"TOROID_DISTRIBUTE=auto"}).at(0).distributed_calls == 0);
  CHECK(subject.check(2, {"8"}, {"TOROID_DISTRIBUTE=always"}).at(0).distributed_calls == 1);
  const RegionStats never = subject.check(2, {"200"}, {"TOROID_DISTRIBUTE=never"}).at(0);
  CHECK(never.distributed_calls == 0);
  CHECK(never.total("entry_bytes") == 0);
  CHECK(never.file == source_path("samples/workloads/matmul.c"));
}

TEST_CASE("a bad setting ends the job with a message that names it") {
  const Subject subject(source_path("samples/partitions/fusion.c"));
  const std::map<std::string, std::string> problems{
      {"TOROID_DISTRIBUTE=often", "not one of auto, always and never"},
      {"TOROID_GRID=2x2", "needs 4 ranks, but the job has"},
      {"TOROID_GRID=wide", "not of the form ROWSxCOLUMNS"},
      {"TOROID_PLAN=best", "not a number"}};
  for (const auto& [setting, message] : problems)
    for (const int ranks : {0, 3}) {
      const Outcome outcome = subject.launch(ranks, {}, {setting});
      CHECK(outcome.status != 0);
      CHECK(outcome.output.empty());
      CHECK_THAT(outcome.errors, Catch::Contains(message));
    }
  CHECK_THAT(subject.launch(0, {}, {"TOROID_STATS=/no/such/folder/stats"}).errors,
             Catch::Contains("cannot write TOROID_STATS"));
}

TEST_CASE("overlapping arrays take the original loops, and only they") {
  for (const char* name : {"aliased_pointer_arguments.c", "overlapping_flattened_rows.c"}) {
    const RegionStats region =
        Subject(source_path(std::string("test/cases/") + name)).check(3).at(0);
    CHECK(region.distributed_calls == 1);
    CHECK(region.fallback_calls == 4);
  }
}

TEST_CASE("two fields in the same rows are no overlap, unless the rows are out of step") {
  Subject subject("fields.c", R"(
    #include <stdio.h>
    struct cell { double old, next; };
    static double data[8 * 40 + 1];
    static void step(struct cell **rows) {
    #pragma scop
      for (int i = 0; i < 7; i++)
        for (int j = 0; j < 20; j++) rows[i][j].next = rows[i][j].old + rows[i + 1][j].old;
    #pragma endscop
    }
    int main(void) {
      struct cell *rows[8];
      for (int i = 0; i < 8 * 40; i++) data[i] = i % 13, rows[i / 40] = (struct cell *)data + i / 40 * 20;
      step(rows);
      rows[7] = (struct cell *)(data + 1);
      step(rows);
      for (int i = 0; i < 8 * 40; i++) printf("%g ", data[i]);
    })",
                  {{"-fno-strict-aliasing"}});
  const RegionStats region = subject.check(3).at(0);
  CHECK(region.distributed_calls == 1);
  CHECK(region.fallback_calls == 1);
  CHECK(region.total("exit_bytes") == 4 * 20 * sizeof(double));
}

TEST_CASE("a band in a large array brings only its own pages into memory") {
  Subject subject("band.c", R"(
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    int main(void) {
      const int n = 12000;
      double(*a)[n] = calloc(n, sizeof *a);
    #pragma scop
      for (int i = 8; i < n - 8; i++)
        for (int j = i - 8; j <= i + 8; j++) a[i][j] = 0.5 * i + j;
    #pragma endscop
      struct rusage usage;
      getrusage(RUSAGE_SELF, &usage);
      // The whole array has 1,100 MB. A system that gives huge pages unasked takes them in both builds.
      printf("%a %d\n", a[100][101], usage.ru_maxrss < 400 * 1024);
      free(a);
      return 0;
    })",
                  {});
  subject.check(0, {}, {"TOROID_DISTRIBUTE=auto"});
  require_distributed(subject.check(2));
}

TEST_CASE("each assumption is guarded") {
  const std::vector<RegionStats> regions = Subject(program("guards.c")).check(3);
  REQUIRE(regions.size() == 5);
  for (const RegionStats& region : regions) {
    CHECK(region.distributed_calls == 1);
    CHECK(region.fallback_calls == 1);
  }
}

TEST_CASE("an access under a condition on data touches no memory that the program would not") {
  const RegionStats region = Subject(program("guarded_accesses.c")).check(3).at(0);
  CHECK(region.calls == 3);
  CHECK(region.distributed_calls == 1);
  CHECK(region.fallback_calls == 0);
}

TEST_CASE("the rounding mode goes out to ranks and threads, and flags and errno come back") {
  Subject subject(program("floating_point_state.c"), {.flags = {"-frounding-math"}});
  require_distributed(subject.check(3));
  subject.check(0, {}, {"OMP_NUM_THREADS=3", "TOROID_DISTRIBUTE=auto"});
}

TEST_CASE("regions work from several threads, after fork and in exit handlers") {
  Subject subject(program("threads_and_fork.c"), {.flags = {"-pthread"}});
  CHECK(subject.check(3).at(0).distributed_calls >= 2);
  subject.check(0, {}, {"OMP_NUM_THREADS=2"});
}

TEST_CASE("regions work recursively, inside an OpenMP team, and after the main thread has ended") {
  for (const Words& flags : {Words{"-pthread"}, Words{"-fopenmp"}}) {
    Subject subject(program("callers.c"), {.flags = flags});
    CHECK(subject.check(3, {}, {"OMP_NUM_THREADS=2"}).at(0).distributed_calls >= 15 + 3);
    // OpenMP may give a team fewer threads than it asks for.
    subject.check(0, {}, {"OMP_NUM_THREADS=4", "OMP_THREAD_LIMIT=2", "TOROID_DISTRIBUTE=auto"});
  }
}

TEST_CASE("the ranks find a region in an executable that is not position-independent") {
  require_distributed(
      Subject(source_path("samples/partitions/fusion.c"), {.flags = {"-fno-pie", "-no-pie"}})
          .check(3));
}

TEST_CASE("ranks share a host's cores, and sleep while they wait") {
  const Subject subject(program("threads_and_sleep.c"));
  const Outcome outcome = subject.launch(2, {}, {"OMPI_MCA_hwloc_base_binding_policy=none"});
  CHECK(outcome.output == "threads fit\nthe other rank sleeps\n");
}

}  // namespace toroid::testing
