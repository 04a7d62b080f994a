#include <catch2/catch.hpp>
#include <filesystem>
#include <set>

#include "commands/mpirun.h"
#include "cost/machine_file.h"
#include "support/predicted.h"

namespace toroid::testing {
namespace {

namespace json = llvm::json;

const std::string kProduct = source_path("samples/systolic/matrix_product.c");
const std::string kOneNest = source_path("samples/layouts/one_nest.c");

std::string choice_in(const json::Array& regions) {
  return regions[0].getAsObject()->getObject("choice")->getString("grid")->str();
}

}  // namespace

TEST_CASE("the predicted counts of shifts, broadcasts and layers are the runtime's") {
  Predicted subject(source_path("samples/products/reordered.c"));
  std::set<std::string> strategies;
  for (const auto& [ranks, grid] : {std::pair(4, "2x2"), std::pair(6, "1x3x2")})
    for (int place = 0; place < 7; ++place)
      strategies.insert(
          subject
              .run(ranks, {"11", "7", "9"},
                   {"TOROID_PLAN=" + std::to_string(place), std::string("TOROID_GRID=") + grid})
              .strategy);
  CHECK(strategies ==
        std::set<std::string>{"partition", "ring", "summa", "allgather", "cannon", "fox", "dns"});
}

TEST_CASE("the predicted counts of halos, pivots and pipelines are the runtime's") {
  const auto [name, strategy] = GENERATE(table<std::string, std::string>(
      {{"heat2d.c", "exchange"}, {"lu.c", "exchange"}, {"gauss_seidel.c", "pipeline"}}));
  CAPTURE(name);
  CHECK(Predicted(source_path("samples/workloads/" + name), {"--strategy=" + strategy})
            .run(6, {"19"})
            .total("messages_sent") > 0);
}

TEST_CASE("the table has each candidate's time, messages, bytes and memory") {
  const Outcome outcome =
      run({tool("toroid"), kOneNest, "--what-if", "--size", "n=8", "--ranks", "4"});
  CHECK(outcome.status == 0);
  CHECK_THAT(
      outcome.output,
      Catch::Matches(R"([^\n]*one_nest.c:20: n = 8 on 4 ranks\n)"
                     R"( +candidate +grid +time +messages +bytes +entry and exit +memory a rank\n)"
                     R"([\s\S]* as-written +4x1 +\d+ us +36 +288 B +1.1 kB +336 B +on request\n)"
                     R"([\s\S]*the runtime would choose owner on 1x1[\s\S]*)"));
}

TEST_CASE("the loops as written are not taken to vectorise across a periodic border") {
  const json::Value life = what_if({source_path("samples/workloads/life_torus.cpp"), "--ranks=1",
                                    "--size=n=2500,generations=50"})[0];
  CHECK(number_in(candidate_in(life, "serial"), "seconds") >
        2 * number_in(candidate_in(life, "exchange"), "seconds"));
}

TEST_CASE("counts from samples are close, on 65,536 ranks and for fine cyclic layouts") {
  const auto near = [](double value) { return Approx(value).epsilon(0.1); };
  constexpr double kSide = 1 << 20;
  const json::Value square = what_if({source_path("samples/products/reordered.c"), "--grid=256x256",
                                      "--size=n=1048576,m=1048576,p=1048576"})[0];
  const json::Object cannon = candidate_in(square, "cannon");
  CHECK(cannon.getBoolean("exact") == false);
  CHECK(number_in(cannon, "messages") == near(65536.0 * 2 * 255));
  CHECK(number_in(cannon, "bytes") == near(2 * 255 * 4 * kSide * kSide));
  CHECK(number_in(candidate_in(square, "partition"), "memory_bytes") ==
        near(4 * (2 * kSide * 4096 + 4096 * 4096)));

  // Only the first layer gets operands from rank 0.
  const json::Value cube = what_if({source_path("samples/products/reordered.c"), "--grid=32x32x64",
                                    "--size=n=1048576,m=1048576,p=1048576"})[0];
  CHECK(number_in(candidate_in(cube, "dns"), "entry_bytes") == near(3 * 4 * kSide * kSide));

  // One rank has the pivot row, and about half of the others need it.
  const json::Value pivots =
      what_if({source_path("samples/workloads/lu.c"), "--ranks=4096", "--size=n=1048576"})[0];
  CHECK(number_in(candidate_in(pivots, "exchange"), "messages") > kSide * 4096 / 4);

  // There are more ranks than planes to give them.
  const json::Value planes =
      what_if({source_path("samples/workloads/wave3d.c"), "--ranks=65536", "--size=n=10000"})[0];
  CHECK(number_in(candidate_in(planes, "pipeline"), "entry_bytes") > 4e12);

  const json::Value dealt = what_if({kOneNest, "--size=n=1048576"})[0];
  CHECK(number_in(candidate_in(dealt, "as-written"), "messages") == near(0.75 * kSide * kSide));
  const json::Value cyclic = what_if({kProduct, "--size=n=100000,m=100000,p=100000", "--grid=2x2",
                                      "--layout=A:cyclic,cyclic", "--layout=C:cyclic,cyclic"})[0];
  CHECK(number_in(candidate_in(cyclic, "owner"), "bytes") == near(8e10));
}

TEST_CASE("toroid-calibrate writes a machine file that the translator and the runtime read") {
  const TemporaryFolder folder;
  const Outcome measured =
      run(local_mpirun(2, {}) + Words{tool("toroid-calibrate"), folder / "machine"});
  CHECK(measured.status == 0);
  CHECK_THAT(measured.errors, Catch::Contains("[1/10] measuring latency"));
  CHECK(cost::machine_text(cost::read_machine_file(folder / "machine")) != cost::machine_text({}));
  const Outcome refused = run({tool("toroid-calibrate"), folder / "missing/machine"});
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors, Catch::Contains("cannot write") && !Catch::Contains("measuring"));

  write_file(folder / "slow cores", "toroid-machine 1\ntile_operations_per_second = 1e3\n");
  write_file(folder / "slow network", "toroid-machine 1\nmessage_seconds = 1\n");
  write_file(folder / "broken", "toroid-machine 1\nmessage_seconds = fast\n");
  const Words question{kProduct, "--strategy=partition", "--ranks=2", "--size=n=9,m=9,p=9"};
  CHECK(choice_in(what_if(question)) == "1x1");
  CHECK(choice_in(what_if(question + Words{"--machine=" + folder / "slow cores"})) != "1x1");

  Subject subject(kProduct, {.toroid_flags = {"-ftoroid-strategy=partition"}});
  const auto under = [&](const std::string& name) {
    return Words{"TOROID_DISTRIBUTE=auto", "OMP_NUM_THREADS=1", "TOROID_MACHINE=" + folder / name};
  };
  CHECK(subject.check(2, {"120"}, under("slow cores")).at(0).distributed_calls == 1);
  CHECK(subject.check(2, {"200"}, under("slow network")).at(0).distributed_calls == 0);
  for (const Outcome& outcome :
       {subject.launch(2, {"9"}, under("broken")),
        run(Words{"env"} + under("broken") + Words{tool("toroid"), kProduct, "--what-if"})}) {
    CHECK(outcome.status != 0);
    CHECK_THAT(outcome.errors, Catch::Contains("broken:2: 'fast' is not a number"));
  }
}

TEST_CASE("a mistake in a question gets a message that names it") {
  const TemporaryFolder folder;
  write_file(folder / "stats", R"({"regions": [{"file": 3}]})");
  write_file(folder / "machine", "toroid-machine 1\n");
  const std::vector<std::pair<Words, std::string>> problems{
      {{"--what-if", "--ranks=6", "--grid=2x2"}, "--grid='2x2' needs 4 ranks, but the job has 6"},
      {{"--what-if", "--grid=2by2"}, "is not of the form ROWSxCOLUMNS"},
      {{"--what-if", "--grid=1000x1000"}, "there may be 1 to 65536"},
      {{"--what-if", "--ranks=0"}, "--ranks must be from 1 to 65536"},
      {{"--what-if", "--size=k=3"}, "no distributed region has a size 'k'; the sizes are n"},
      {{"--what-if", "--size=n"}, "is not of the form NAME=NUMBER"},
      {{"--what-if", "--machine=" + folder / "none"}, "cannot read the machine file"},
      {{"--what-if", "--stats=" + folder / "stats"}, "--stats needs --report"},
      {{"--report=" + folder / "page", "--stats=" + folder / "stats"},
       "is not a TOROID_STATS file"},
      {{"--report=" + folder / "machine", "--machine=" + folder / "machine"}, "would replace"}};
  for (const auto& [arguments, message] : problems) {
    const Outcome outcome = run(Words{tool("toroid"), kOneNest} + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Catch::Contains(message));
  }
  CHECK(!std::filesystem::exists(folder / "page"));
}

TEST_CASE("sizes without work, and sizes that fail a check, get an answer") {
  CHECK(number_in(candidate_in(what_if({kProduct, "--size=n=0,m=-4"})[0], "diagonal"), "bytes") ==
        0);
  const TemporaryFolder folder;
  write_file(folder / "in.c", R"(void f(unsigned n, double *a) {
#pragma scop
  for (unsigned i = 0; i < n - 1; i++) a[i] *= 2;
#pragma endscop
})");
  CHECK_THAT(run({tool("toroid"), folder / "in.c", "--what-if", "--size=n=0"}).output,
             Catch::Contains("at these sizes the original loops would run"));
}

}  // namespace toroid::testing
