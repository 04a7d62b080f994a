#pragma once

#include "model/affine.h"

namespace toroid {

/// Gives `statement`, whose domain is `scope`, the body `span` and the accesses that it makes.
/// Loads of `locals` become Local nodes, and affine subscripts and counters become Affine nodes.
/// Throws Refusal.
void lower_body(Statement& statement, const Block& span, const Scope& scope,
                const std::set<std::int64_t>& locals, const Scop& scop, AffineReader& reader);

}  // namespace toroid
