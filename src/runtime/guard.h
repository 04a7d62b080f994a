#pragma once

#include "runtime/storage.h"

namespace toroid::runtime {

/// Whether the sizes are within the limits of the runtime's arithmetic and of the region's
/// assumptions.
bool sizes_are_safe(const plan::Region& region, const plan::Symbols& sizes);

/// Points `storage` at the program's own arrays, in place. `footprints` are the boxes that the
/// region touches. Returns false if the model of the region does not hold for them: an element that
/// is written has a second name, an index overflowed, or elements that are read ahead do not exist.
bool view_arguments(const plan::Region& region, const plan::Symbols& sizes,
                    const std::vector<plan::Box>& footprints, const toroid_argument* arguments,
                    std::vector<Storage>& storage);

}  // namespace toroid::runtime
