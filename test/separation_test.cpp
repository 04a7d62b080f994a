#include <catch2/catch.hpp>
#include <fstream>
#include <set>
#include <sstream>

#include "support/library.h"

namespace toroid::testing {
namespace {

constexpr double kTwoGiB = 1L << 31;

/// What the machine has free, within the limit of this process's container.
double free_bytes() {
  std::ifstream lines("/proc/meminfo");
  for (std::string word; lines >> word && word != "MemAvailable:";) continue;
  double bytes = 0;
  lines >> bytes;
  bytes *= 1024;
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  return bytes;
}

}  // namespace

TEST_CASE("ranks on separate hosts, at different addresses, give the sequential output") {
  const Words hosts{"bash", source_path("test/programs/hosts.sh"), "3", "2"};
  if (const Outcome trial = run(hosts); trial.status != 0) {
    WARN("skipped, since network namespaces cannot be made here: " << trial.errors);
    return;
  }
  const TemporaryFolder folder;
  const std::string witness = preloading(source_path("test/programs/whereabouts.c"), folder);
  // Halos of resident arrays, a pipeline, shifts and collectives, and rows that lie anywhere.
  for (const auto& [path, option, arguments] :
       {std::tuple<std::string, Words, Words>{
            "samples/workloads/conjugate_gradient.cpp", {}, {"60", "5"}},
        {"samples/workloads/gauss_seidel.c", {}, {"90", "3"}},
        {"samples/workloads/matmul_int.c", {"-ftoroid-strategy=fox"}, {"70"}},
        {"test/cases/row_pointer_jacobi.c", {}, {}}}) {
    const Subject subject(source_path(path), {.flags = {"-fPIE", "-pie"}, .toroid_flags = option});
    const Outcome outcome =
        run(hosts +
            Words{"-np", "6", "-x", "OMP_NUM_THREADS=1", "-x", "TOROID_DISTRIBUTE=always", "-x",
                  "TOROID_STATS=" + subject.stats_path(), "-x", witness, subject.translated()} +
            arguments);
    CAPTURE(path, outcome.errors);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.output == run(Words{subject.plain()} + arguments).output);
    const std::vector<RegionStats> regions = read_stats(subject.stats_path());
    CHECK(std::ranges::any_of(regions, [](const RegionStats& region) {
      return region.ranks.size() == 6 && region.total("bytes_sent") > 0;
    }));

    std::set<std::string> names;
    std::set<std::string> addresses;
    std::istringstream words(outcome.errors);
    for (std::string word, name, address; words >> word;)
      if (word == "whereabouts" && words >> name >> address) {
        names.insert(name);
        addresses.insert(address);
      }
    CHECK(names.size() == 3);
    if (read_file("/proc/sys/kernel/randomize_va_space") != "0\n") CHECK(addresses.size() > 3);
  }
}

TEST_CASE("a block of over 2 GiB moves intact") {
  if (free_bytes() < 5 * kTwoGiB) {
    WARN("skipped, since less than 10 GiB of memory are free");
    return;
  }
  const Subject subject(source_path("test/programs/large_blocks.c"),
                        {.flags = {"-O3"}, .toroid_flags = {"-ftoroid-strict"}});
  const auto play = [&](const std::string& scene, const std::string& grid) {
    const Outcome outcome = subject.launch(2, {scene}, {"TOROID_GRID=" + grid});
    CAPTURE(scene, outcome.errors);
    CHECK(outcome.output == "0 wrong\n");
    return require_distributed(read_stats(subject.stats_path()));
  };
  const auto exchanged = play("exchange", "2x1").ranks.at(1);
  for (const char* counter : {"entry_bytes", "bytes_sent", "exit_bytes"})
    CHECK(exchanged.at(counter) > kTwoGiB);
  CHECK(play("broadcast", "1x2").total("bytes_sent") > kTwoGiB);

  Client client(source_path("test/library/large_routine.c"),
                source_path("test/library/large_caller.c"), {"-O2"});
  CHECK(client.run(2, {}) == "0 wrong\n");
  require_distributed(client.stats());
}

}  // namespace toroid::testing
