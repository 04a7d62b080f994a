#pragma once

#include "model/scop.h"

namespace toroid {

/// Whether the compiler should be free to do floating-point operations that a condition skips, as
/// it must to vectorise `if (r < cutoff) f += 1 / r`. That changes no value, but may raise flags.
bool gains_from_speculation(const Scop& scop);

}  // namespace toroid
