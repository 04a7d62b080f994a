#pragma once

#include "model/scop.h"

namespace toroid {

/// Splits loop `level` around `statement` into a loop over chunks of `size` iterations and, one
/// level deeper, the loop within a chunk. The order of all instances stays the same.
///
///   for (i ...) S(i);   =>   for (chunk ...) for (i in [size * chunk, size * chunk + size)) S(i);
///
/// Returns false, having changed nothing, if the loop is already split or the nest is too deep.
bool split_into_chunks(Scop& scop, int statement, int level, std::int64_t size);

}  // namespace toroid
