#include <catch2/catch.hpp>

#include <random>

#include "support/generator.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

constexpr int kRegionsPerProgram = 4;

/// Returns the number of regions that ran distributed.
int check_seed(unsigned seed) {
  const std::string text = random_program(seed, kRegionsPerProgram);
  INFO("seed " << seed << "\n" << text);
  std::mt19937 random(seed);
  Subject subject("random.c", text, {.flags = {"-w", random() % 2 == 0 ? "-march=native" : "-O1"}});
  CHECK_THAT(subject.messages(), !Catch::Contains("analysis failed"));
  int distributed = 0;
  for (const unsigned largest : {40U, 40U, 6U}) {
    const Words sizes{std::to_string(random() % (largest + 1)),
                      std::to_string(random() % (largest + 1))};
    const int ranks = kRankCounts.at(random() % kRankCounts.size());
    Words settings{"OMP_NUM_THREADS=" + std::to_string(1 + random() % 2),
                   "TOROID_PLAN=" + std::to_string(random() % 12)};
    if (ranks % 2 == 0 && random() % 2 == 0)
      settings.push_back("TOROID_GRID=" + std::to_string(ranks / 2) + "x2");
    if (random() % 3 == 0) settings.push_back("TOROID_CYCLIC=" + std::to_string(1 + random() % 5));
    distributed = 0;
    for (const RegionStats& region : subject.check(ranks, sizes, settings))
      distributed += region.distributed_calls > 0 ? 1 : 0;
  }
  return distributed;
}

}  // namespace

TEST_CASE("random programs give the sequential output") {
  constexpr int kPrograms = 16;
  int distributed = 0;
  for (unsigned seed = 1; seed <= kPrograms; ++seed) distributed += check_seed(seed);
  CHECK(distributed >= kPrograms * kRegionsPerProgram * 7 / 10);
}

// The long run: FIRST_SEED=1000 SEEDS=500 build/bin/toroid_tests '[long]'
TEST_CASE("many more random programs do too", "[.][long]") {
  check_seed(GENERATE(from_range(long_run_seeds())));
}

}  // namespace toroid::testing
