#pragma once

#include "mapping/mapping.h"

namespace toroid {

/// The user's variables that the call site passes, in order.
std::vector<int> argument_variables(const Scop& scop);

/// The variables that have storage on a rank, in the order of toroid_frame::array: `arguments`,
/// then the mapping's temporaries and rotating pieces.
std::vector<int> stored_variables(const Mapping& mapping, const std::vector<int>& arguments);

/// The stride in elements of each dimension for which every rank uses the same one, and 0 for the
/// others. Small inner strides stay as they are, so that the compiler knows them.
std::vector<std::int64_t> fixed_strides(const Variable& variable);

/// The number of leading subscripts that select a row pointer.
int table_rank(const Variable& variable);

/// The parameter that has the value of `variable`, if any.
const Parameter* parameter_for(const Scop& scop, int variable);

}  // namespace toroid
