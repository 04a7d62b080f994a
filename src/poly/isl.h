#pragma once

// Owning versions of the isl functions that isl/cpp.h lacks. All throw isl::exception on failure.

#include <isl/cpp.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "poly/context.h"
#include "poly/matrix.h"

namespace toroid::poly {

int dimensions(const isl::set& set);
std::string name_of(const isl::set& set);
isl::set named(const isl::set& set, const std::string& name);
isl::set universe(isl::ctx context, int dimensions);
isl::set add_dimensions(const isl::set& set, int count);
isl::set project_out(const isl::set& set, int first, int count);
/// The map from the other dimensions of `set` to its last `count`.
isl::map inner_by_outer(const isl::set& set, int count);
isl::set parameter_set(const isl::set& set);
std::vector<std::string> parameter_names(const isl::set& set);

/// Functions on the space of `domain`.
isl::aff constant(const isl::set& domain, std::int64_t value);
isl::aff variable(const isl::set& domain, int position);
isl::aff parameter(const isl::set& domain, const std::string& name);

/// `function` on the space of `domain`, which has the same leading dimensions.
isl::pw_aff lifted(const isl::pw_aff& function, const isl::set& domain);

/// `function` on an unnamed space without those dimensions. Requires that it does not depend on
/// them.
isl::pw_aff without_dimensions(const isl::pw_aff& function, int first, int count);

/// The points in the space of `domain` at which `function`, lifted to it, is negative.
isl::set where_negative(const isl::pw_aff& function, const isl::set& domain);

/// { x -> [functions(x)] : x in domain }
isl::map graph(const isl::set& domain, const std::vector<isl::pw_aff>& functions);

/// The pairs of `map` whose first `count` coordinates agree.
isl::map equate_prefix(const isl::map& map, int count);

/// The pairs of `map` that differ at `position`.
isl::map differing_at(const isl::map& map, int position);

/// Turns the leading dimensions of `set` into parameters with these names.
isl::set as_parameters(const isl::set& set, const std::vector<std::string>& names);
isl::pw_aff as_parameters(const isl::pw_aff& function, const std::vector<std::string>& names);

/// The least or greatest value of one coordinate, as a function of the parameters.
isl::pw_aff lowest(const isl::set& set, int position);
isl::pw_aff highest(const isl::set& set, int position);

/// The coefficients of the dimensions of `function`, if it is a single affine piece without
/// divisions.
std::optional<Row> linear_part(const isl::pw_aff& function);

bool depends_on(const isl::pw_aff& function, int position);

/// Unlike `unite`, this does not copy `all`.
void add_to(isl::union_map& all, const isl::union_map& more);

std::vector<isl::basic_set> pieces(const isl::set& set);
std::vector<isl::set> members(const isl::union_set& sets);
std::vector<isl::map> members(const isl::union_map& maps);

/// Rows over (1, parameters, dimensions). Requires that `set` has no existential variables.
Matrix equalities(const isl::basic_set& set);
Matrix inequalities(const isl::basic_set& set);

/// Throws std::overflow_error unless `value` is an integer that fits.
std::int64_t to_integer(const isl::val& value);

std::string to_string(const isl::set& set);
std::string to_string(const isl::map& map);

/// The dimensions of `instances`, as functions.
std::vector<isl::aff> counters_of(const isl::set& instances);

/// Requires a bounded set without parameters.
Matrix points_of(const isl::set& set);

/// Requires at least one term.
isl::aff weighted_sum(const Row& weights, const std::vector<isl::aff>& terms);

/// `outer` after `inner`. Unlike isl's own, it takes functions with different parameters.
isl::aff composed(const isl::aff& outer, const isl::multi_aff& inner);

}  // namespace toroid::poly
