#pragma once

#include "random/setup.h"

namespace toroid::random {

/// A valid program, always the same one for a seed, a language and `is_large`.
Program generate(unsigned seed, const Setup& setup);

/// A valid C program that calls one region once, at small sizes, and has no clauses.
Program generate_simple(unsigned seed);

/// Clauses that give random layouts to some of the region's arrays; empty if it has none.
std::string random_layouts(const Program& program, const Region& region);

}  // namespace toroid::random
