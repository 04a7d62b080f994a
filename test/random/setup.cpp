#include "random/setup.h"

#include "emit/code.h"
#include "random/dice.h"

namespace toroid::random {
namespace {

std::string random_grid(Dice& dice, int ranks) {
  const auto divisor_of = [&](int number) {
    std::vector<int> divisors;
    for (int divisor = 1; divisor <= number; ++divisor)
      if (number % divisor == 0) divisors.push_back(divisor);
    return dice.pick(divisors);
  };
  const int rows = divisor_of(ranks);
  const int layers = dice.chance(25) ? divisor_of(ranks / rows) : 1;
  return std::to_string(rows) + "x" + std::to_string(ranks / rows / layers) + "x" +
         std::to_string(layers);
}

Launch random_launch(Dice& dice, int ranks, bool is_large) {
  Words settings{"TOROID_DISTRIBUTE=always",
                 "OMP_NUM_THREADS=" + std::to_string(dice.pick({1, 1, 2, 3})),
                 "TOROID_PLAN=" + std::to_string(dice.below(840))};
  if (dice.chance(50)) settings.push_back("TOROID_GRID=" + random_grid(dice, ranks));
  if (dice.chance(35))
    settings.push_back("TOROID_CYCLIC=" + std::to_string(is_large ? dice.pick({13, 32, 100})
                                                                  : dice.pick({1, 2, 3, 5, 8})));
  return {ranks, settings};
}

}  // namespace

Setup random_setup(unsigned seed) {
  Dice dice({seed, 0, 0});
  Setup setup{dice.chance(28) ? Language::Cxx : Language::C, dice.chance(30)};
  // An optimising compiler takes most of the time, and toroid's output is the same for all levels.
  setup.flags = dice.chance(45) ? Words{dice.pick({"-O1", "-O2", "-O2", "-O3"})} : Words{"-O0"};
  if (dice.chance(60)) setup.flags.emplace_back("-march=native");
  setup.is_large = dice.chance(30);
  setup.launches = {random_launch(dice, dice.pick({2, 3, 4}), setup.is_large),
                    random_launch(dice, dice.pick({4, 5, 6}), setup.is_large),
                    random_launch(dice, dice.pick({3, 6, 7, 8, 9}), setup.is_large),
                    {0, {"OMP_NUM_THREADS=" + std::to_string(dice.pick({1, 2, 4}))}}};
  setup.launches[dice.below(3)].settings.push_back(synchronous_mpi());
  if (setup.is_large || dice.chance(20)) return setup;
  setup.tile_side = dice.pick({3, 4, 5, 8, 13});
  if (dice.chance(50)) setup.launches[0].settings[0] = "TOROID_DISTRIBUTE=auto";
  return setup;
}

std::string synchronous_mpi() {
  return "LD_PRELOAD=" TOROID_BINARY_DIR "/lib/libtoroid_synchronous.so";
}

std::string describe(const Setup& setup) {
  std::string text =
      (setup.uses_clang ? "Clang " : "gcc -DKEEPS_FLAGS ") + join(setup.flags, " ") + "\n";
  if (setup.tile_side > 0)
    text += "in miniature, with tiles of " + std::to_string(setup.tile_side) + "\n";
  for (const auto& [ranks, settings] : setup.launches)
    text += join(settings, " ") + (ranks > 0 ? " mpirun -np " + std::to_string(ranks) : "") + "\n";
  return text;
}

}  // namespace toroid::random
