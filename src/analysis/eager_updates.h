#pragma once

#include "model/scop.h"

namespace toroid {

/// Whether all of `statement` may be computed whatever its conditions say, once signed integers
/// wrap: no operation can fail, and the region surely touches each element anyway.
bool can_compute_ahead(const Scop& scop, const Statement& statement);

/// Takes the branches out of such statements, where that lets them run on vectors:
///
///   if (x != none && x + y < d) d = x + y;   =>   d = x != none && x + y < d ? x + y : d;
///   r = r || (p && q);                       =>   r = r | (p & q);
void make_updates_eager(Scop& scop);

}  // namespace toroid
