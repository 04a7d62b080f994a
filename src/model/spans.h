#pragma once

#include "model/program.h"

namespace toroid {

/// The scalars that live only within straight-line code: in each stretch without loops that
/// mentions one, it is assigned before it is read, and nothing reads it after the region.
std::set<std::int64_t> find_straight_line_scalars(const Program& program);

/// Cuts `block` into the shortest runs that do not split the life of one of `scalars`. Each run
/// becomes one statement of the model, with those scalars as its local variables.
std::vector<Block> split_into_spans(const Block& block, const std::set<std::int64_t>& scalars);

/// The loop counters whose value is read outside their loops, in the region or after it.
std::set<std::int64_t> find_lasting_counters(const Program& program);

}  // namespace toroid
