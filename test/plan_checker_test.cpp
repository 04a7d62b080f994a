#include "support/plan_checker.h"

#include <catch2/catch.hpp>
#include <random>

#include "random/generator.h"
#include "random/printer.h"
#include "support/analysed.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

/// A grid that the plan can use, with up to three ranks along each side.
plan::Shape random_shape(const plan::Plan& plan, std::mt19937& random) {
  int dimensions = plan.strategy == "dns" ? 3 : 2;
  bool turns = false;
  for (const plan::Phase& phase : plan.phases) {
    turns = turns || !phase.turns.empty();
    if (phase.stepped || (phase.axes() == 2 && !phase.turns.empty())) dimensions = 1;
  }
  const auto side = [&](int dimension) {
    return dimension < dimensions ? 1 + static_cast<int>(random() % 3) : 1;
  };
  plan::Shape shape{{side(0), side(1), side(2)},
                    turns || random() % 2 == 0 ? 0 : 1 + static_cast<long>(random() % 3)};
  if (shape.grid.size() == 1) shape.grid.rows = 4;
  return shape;
}

/// Returns the number of plans that it checked.
int check_plans_of(unsigned seed) {
  const TemporaryFolder folder;
  const std::string text = random::print({random::generate_simple(seed)}).text;
  write_file(folder / "random.c", text);
  INFO("seed " << seed << "\n" << text);
  std::mt19937 random(seed);
  int plans = 0;
  try {
    const Analysed analysed(folder / "random.c");
    for (const Mapping& mapping : analysed.mappings()) {
      poly::set_quota(analysed.context(), kStageQuota);
      const plan::Region region = plan_of(mapping);
      plan::Symbols sizes;
      for (int at = 0; at < std::ssize(region.sizes); ++at)
        sizes[at] = 2 + static_cast<long>(random() % 7);
      const plan::Shape shape = random_shape(region.plans[0], random);
      CAPTURE(mapping.strategy, shape.grid.name(), shape.cyclic, sizes[0], sizes[1]);
      poly::set_quota(analysed.context(), 0);
      CHECK_THAT(find_fault(mapping, {region.plans[0], sizes, shape}, sizes), Catch::Equals(""));
      ++plans;
    }
  } catch (const Refusal&) {
    return plans;
  }
  return plans;
}

}  // namespace

TEST_CASE("the plans of random programs give each read its sequential value") {
  int plans = 0;
  for (unsigned seed = 1; seed <= 30; ++seed) plans += check_plans_of(seed);
  CHECK(plans >= 30);
}

TEST_CASE("so do the plans of many more", "[.][long_plans]") {
  check_plans_of(Catch::rngSeed() + GENERATE(range(100U, 600U)));
}

TEST_CASE("the checker of plans finds the faults that are planted") {
  using Plant = std::function<void(plan::Plan&)>;
  const auto fault_in = [](const std::string& path, const std::string& strategy, plan::Grid grid,
                           const Plant& plant) {
    const Analysed analysed(source_path(path));
    plan::Region region = plan_of(analysed.mapping(strategy));
    plan::Symbols sizes;
    for (int at = 0; at < std::ssize(region.sizes); ++at)
      sizes[at] = region.sizes[at] == "steps" ? 2 : 9;
    REQUIRE(
        find_fault(analysed.mapping(strategy), {region.plans[0], sizes, {grid}}, sizes).empty());
    plant(region.plans[0]);
    return find_fault(analysed.mapping(strategy), {region.plans[0], sizes, {grid}}, sizes);
  };
  const auto in_stencil = [&](const Plant& plant) {
    return fault_in("samples/workloads/heat2d.c", "exchange", {3, 2}, plant);
  };
  using Catch::Contains;
  CHECK_THAT(in_stencil([](plan::Plan& plan) { plan.phases[0].sends.clear(); }),
             Contains("a read sees a wrong value of v["));
  CHECK_THAT(in_stencil([](plan::Plan& plan) { plan.phases[0].entry.clear(); }),
             Contains("a read sees a wrong value of u["));
  CHECK_THAT(in_stencil([](plan::Plan& plan) { plan.phases[1].exit.clear(); }),
             Contains("exit does not return u["));
  CHECK_THAT(in_stencil([](plan::Plan& plan) { plan.phases[0].holds.clear(); }),
             Contains("no storage"));
  CHECK_THAT(fault_in("samples/workloads/gauss_seidel.c", "pipeline", {3},
                      [](plan::Plan& plan) { plan.phases[0].streams.clear(); }),
             Contains("a read sees a wrong value"));
  const auto in_product = [&](const Plant& plant) {
    return fault_in("samples/products/min_plus.c", "cannon", {3, 3}, plant);
  };
  CHECK_THAT(in_product([](plan::Plan& plan) {
               plan.phases[0].turns[0].routes[1].move = {0, 0};
               plan.phases[0].turns[0].routes[0].move = {1, 1};
             }),
             Contains("wrong rank"));
  CHECK_THAT(in_product([](plan::Plan& plan) { plan.phases[0].turns[0].inverse[2] = {0, 1, 1}; }),
             Contains("exactly once") || Contains("wrong rank"));
}

}  // namespace toroid::testing
