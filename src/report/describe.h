#pragma once

// Words for the parts of a mapping. They hold only generated names, so they are safe in comments.

#include "transfers/transfers.h"

namespace toroid {

/// "line 7" or "lines 7-9".
std::string describe_lines(const Scop& scop, const Group& statements);

/// "u, v"
std::string describe_arrays(const Scop& scop, const std::vector<Elements>& elements);

/// "(i - j + 1, k)"
std::string describe_coordinates(const Statement& statement,
                                 const std::vector<isl::aff>& coordinates);

/// The strategy's name, and then each phase with its mapping and what it moves, line by line.
std::vector<std::string> describe_strategy(const Mapping& mapping,
                                           const std::vector<Transfers>& transfers);

}  // namespace toroid
