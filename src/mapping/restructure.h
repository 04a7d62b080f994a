#pragma once

// Changes to the statements and loops of a region, for the strategies that need their own. Groups
// and dependences that were made before such a change no longer hold.

#include "model/scop.h"

namespace toroid {

/// Gives each of `groups` loops of its own, and runs the groups in this order. Requires that they
/// hold every statement once, and that no dependence or private variable leads to an earlier one.
void distribute_loops(Scop& scop, const std::vector<Group>& groups);

/// Puts a new outermost loop around the statements in `times`, in which each instance runs in the
/// iteration that its function gives. Requires that they are neighbours and share no loop with the
/// others, and that no dependence leads to an earlier iteration. Returns the function from each
/// statement's new instances to its old ones.
std::map<int, isl::multi_aff> wrap_in_loop(Scop& scop, const std::map<int, isl::aff>& times,
                                           const std::string& counter);

/// Runs the iterations of `loop` at which `lead` is negative in a loop of their own, before the
/// others, and returns that loop's statements. `loop` has all the statements of a loop at `level`.
/// Requires that those iterations come first anyway, and that `lead` depends on no inner counter.
Group split_loop(Scop& scop, const Group& loop, int level, const isl::pw_aff& lead);

/// Follows the name of an array in that of its copy.
constexpr const char* kCopySuffix = "_travelling";

/// A temporary array with the shape and type of `variable`.
int add_copy_of(Scop& scop, int variable);

/// Where a new statement goes: inside the first `depth` loops of `statement`, just before or after
/// the loop or statement at that depth which holds it.
struct Insertion {
  int statement = 0;
  int depth = 0;
  bool comes_first = false;
};

/// A statement `to[subscripts] = from[subscripts]`. The first dimensions of its `instances` are the
/// loops at `place`, and each further one gets a loop of its own.
struct Copy {
  Insertion place;
  isl::set instances;
  std::vector<isl::pw_aff> subscripts;
  int to = 0;
  int from = 0;
};

/// Adds the copies, in this order where they have the same place, and returns their names.
std::vector<std::string> add_copies(Scop& scop, const std::vector<Copy>& copies);

/// For each instance of the source of `pairs`, its first partner, if a single affine function
/// gives that for most of them. The function also has a value for the others.
std::optional<isl::multi_aff> usual_first_partner(const Scop& scop, const isl::map& pairs);

}  // namespace toroid
