#pragma once

#include "runtime/agreement.h"
#include "runtime/layouts.h"

namespace toroid::runtime {

/// One rank's arguments to one region of a library routine.
struct RoutineArguments {
  plan::Symbols sizes;
  /// Of the scalars and arrays that each rank has whole.
  std::vector<Storage> storage;
  /// As LayoutHome takes them.
  std::map<int, Field> fields;
};

/// What the ranks must agree on. `arguments` has a toroid_array for each distributed one.
std::vector<Claim> claims_of(const toroid_region& region, const plan::Region& plans,
                             const long* sizes, const toroid_argument* arguments);

/// Throws std::invalid_argument, naming the argument and the cause, if the region cannot run on
/// them.
RoutineArguments read_arguments(const plan::Region& plans, const long* sizes,
                                const toroid_argument* arguments, const Network& network);

}  // namespace toroid::runtime
