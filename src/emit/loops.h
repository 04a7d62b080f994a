#pragma once

#include "emit/code.h"
#include "poly/isl.h"

namespace toroid {

/// Prints one leaf of a schedule: its name, and C for each coordinate of its instance.
using LeafPrinter =
    std::function<void(const std::string& name, const std::vector<std::string>& coordinates)>;

/// Prints loops that run `schedule` for parameters in `context`. Counters are `long`, named c0, c1,
/// ...
void print_loops(Code& code, const isl::schedule& schedule, const isl::set& context,
                 const LeafPrinter& print_leaf);

/// C for a function of the parameters, or for membership in a set of them, simplified within
/// `context`.
std::string print_value(const isl::pw_aff& function, const isl::set& context);
std::string print_condition(const isl::set& parameters, const isl::set& context);

}  // namespace toroid
