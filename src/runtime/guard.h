#pragma once

#include "runtime/storage.h"

namespace toroid::runtime {

using Wide = __int128_t;

/// The addresses [begin, end) of an array, or of one of its rows.
struct Span {
  Wide begin;
  Wide end;
  int array;
  /// Where the subscripts of that array or row count from, without the offset of its field.
  const char* base;
};

/// `base + offset`, or the address of zeros if no memory is there. A pointer that the loops use
/// only under a condition may be null, or may never have been set.
const char* field_or_zeros(const volatile void* base, long offset);

/// Whether the sizes are within the limits of the runtime's arithmetic and of the region's
/// assumptions.
bool sizes_are_safe(const plan::Region& region, const plan::Symbols& sizes);

/// Points `storage` at the program's own arrays, in place, and returns their spans. `footprints`
/// are the boxes that the region touches. Returns nothing if the model of the region does not hold
/// for them: an element that is written has a second name, an index overflowed, or terms that
/// the program may skip would read elements that do not exist, or could trap.
std::optional<std::vector<Span>> view_arguments(const plan::Region& region,
                                                const plan::Symbols& sizes,
                                                const std::vector<plan::Box>& footprints,
                                                const toroid_argument* arguments,
                                                std::vector<Storage>& storage);

}  // namespace toroid::runtime
