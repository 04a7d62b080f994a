#include <catch2/catch.hpp>

#include "random/generator.h"
#include "random/measure.h"
#include "random/printer.h"
#include "random/sanitizers.h"
#include "random/shrinker.h"
#include "random/trial.h"
#include "support/library.h"

namespace toroid::testing {
namespace {

void require_no_fault(const Words& options, const std::string& count) {
  const TemporaryFolder folder;
  const int status = run_process(
      Words{tool("toroid-random"), "--jobs=1", "--shrink=0", "--count=" + count} + options,
      {.output = folder / "output", .error = folder / "errors"});
  INFO(read_file(folder / "errors"));
  CHECK_THAT(read_file(folder / "output"),
             Catch::Contains(count + " programs: 0 differed, 0 crashed, 0 hung, 0 invalid"));
  CHECK(status == 0);
}

}  // namespace

TEST_CASE("random programs give the sequential output") { require_no_fault({}, "150"); }

// One test, since all parts share one build of the runtime.
TEST_CASE("generated code and the runtime are clean under the sanitizers, with synchronous MPI") {
  require_no_fault({"--sanitize", "--synchronous", "--first=1000"}, "25");

  const random::Conditions sanitized =
      random::with_sanitizers(TOROID_BINARY_DIR "/random/sanitized", 1);
  Client client(source_path("test/library/routines.c"), source_path("test/library/driver.cpp"),
                sanitized.flags + Words{"-O0"});
  const Words settings = sanitized.settings + Words{random::synchronous_mpi()};
  client.run(4, {"random", "1", "3"}, settings + Words{"TOROID_CYCLIC=2"});
  client.run(6, {"random", "2", "2"}, settings + Words{"TOROID_PLAN=1"});
  client.run(4, {"mistakes"}, settings);
}

TEST_CASE("a planted fault is found, and shrinks to one statement on two ranks") {
  const TemporaryFolder folder;
  // It spoils the last byte that rank 1 sends in each message.
  write_file(folder / "fault.c", R"(
    #include <mpi.h>
    int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
                  MPI_Request* request) {
      int rank;
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      if (rank == 1 && type == MPI_BYTE && count > 0) ((char*)data)[count - 1] ^= 1;
      return PMPI_Isend(data, count, type, to, tag, group, request);
    })");
  const random::Conditions faulty{.settings = {preloading(folder / "fault.c", folder)}};
  const auto differs = [&](const random::Case& subject) {
    const auto failure = run_trial({subject.program}, subject.setup, faulty, folder.path()).failure;
    return failure && failure->fault == random::Fault::Differed;
  };
  const random::Case large{random::generate_simple(2),
                           {.launches = {{3, {"TOROID_DISTRIBUTE=always", "OMP_NUM_THREADS=1"}}}}};
  REQUIRE(differs(large));
  CHECK(!run_trial({large.program}, large.setup, {}, folder.path()).failure);

  const random::Case small = shrink(large, differs);
  INFO(random::print({small.program}).text);
  CHECK(differs(small));
  CHECK(measure(large.program)->instances > 20);
  CHECK(measure(small.program)->instances == 2);
  CHECK(measure(small.program)->usages.size() == 1);
  CHECK(small.setup.launches.at(0).ranks == 2);
}

TEST_CASE("shrinking leaves only what a fault needs, and tries only valid programs") {
  const auto counts_down = [](const random::Case& subject) {
    REQUIRE(measure(subject.program));
    return random::print({subject.program}).text.find("; --j)") != std::string::npos;
  };
  int shrunk = 0;
  for (unsigned seed = 0; seed < 100 && shrunk < 3; ++seed) {
    const random::Case large{generate(seed, random::Setup{random::Language::Cxx}),
                             random::random_setup(seed)};
    if (!counts_down(large)) continue;
    ++shrunk;
    const random::Case small = shrink(large, counts_down);
    INFO(random::print({small.program}).text);
    REQUIRE(small.program.steps.size() == 1);
    const random::Block& body = small.program.steps[0].region.body;
    REQUIRE(body.size() == 1);
    CHECK(body[0].name == "j");
    CHECK(body[0].body.empty());
    CHECK(small.program.sizes == std::vector<random::Sizes>(1));
    CHECK(small.setup.launches.empty());
  }
  CHECK(shrunk == 3);
}

}  // namespace toroid::testing
