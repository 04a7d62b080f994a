#pragma once

// isl computes with GMP, but its numbers nearly always fit in one word. The linker sends its most
// frequent calls to numbers.cpp, which handles that case itself and leaves the others to GMP.

namespace toroid::poly {

/// Gives GMP an allocator that is quick for such numbers. Call it before GMP allocates anything.
void pool_small_numbers();

/// So many calls make a slice of work, which takes a few milliseconds.
constexpr long kSliceCalls = 1'000'000;

/// Has `check` called after each of this thread's slices from now on, with the bytes that its
/// numbers take. It runs inside isl, and must not throw.
void watch_arithmetic(void (*check)(long bytes));

}  // namespace toroid::poly
