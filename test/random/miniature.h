#pragma once

#include <string>

namespace toroid::random {

/// Changes the tuning of a translated file, so that small arrays take the paths of large ones:
/// tiles and passes get at most `side` points a side, and all work looks heavy enough for threads,
/// for overlap with messages, and for other ranks. No result may depend on any of that.
std::string in_miniature(std::string translation, long side);

}  // namespace toroid::random
