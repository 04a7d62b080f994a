#pragma once

#include <string>
#include <vector>

namespace toroid::testing {

/// A valid C program with `regions` random regions, the same for the same seed. It takes two sizes
/// between 0 and 40, and prints a hash of all its data after each call of a region.
std::string random_program(unsigned seed, int regions);

/// Those that FIRST_SEED and SEEDS in the environment ask for.
std::vector<unsigned> long_run_seeds();

}  // namespace toroid::testing
