#pragma once

// isl computes with GMP, but its numbers nearly always fit in one word. The linker sends its most
// frequent calls to numbers.cpp, which handles that case itself and leaves the others to GMP.

namespace toroid::poly {

/// Gives GMP an allocator that is quick for such numbers. Call it before GMP allocates anything.
void pool_small_numbers();

}  // namespace toroid::poly
