#pragma once

#include "mapping/candidates.h"

namespace toroid {

/// The text of --explain for one region: statements, dependences, assumptions, the candidates
/// with `descriptions`, why the other strategies do not apply, and what the cost model makes of
/// `plan` at typical sizes.
std::string explain_region(const Scop& scop, const Dependences& dependences,
                           const std::vector<std::string>& descriptions,
                           const std::map<std::string, Refusal>& refusals,
                           const std::vector<std::string>& plan);

}  // namespace toroid
