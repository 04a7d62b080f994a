#pragma once

#include "model/scop.h"

namespace toroid {

/// The region with each chain of matrix products bracketed so that it needs the fewest
/// redistributions. A chain counts only if its intermediate results are the region's own, and its
/// arithmetic is that of one integer type, or `reassociate` holds. Nothing if no chain changes.
///
///   T = A B; U = T C; Y += U D   =>   T = A B; U = C D; Y += T U
std::optional<Scop> rebracket(Scop scop, bool reassociate);

}  // namespace toroid
