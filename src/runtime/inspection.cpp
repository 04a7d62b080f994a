// What an inspector asks before it follows an index array.

#include "toroid/inspection.h"

#include <algorithm>
#include <climits>

#include "runtime/environment.h"
#include "runtime/guard.h"
#include "runtime/region.h"
#include "runtime/summons.h"

namespace toroid::runtime {
namespace {

/// Nothing if a guard fails.
std::optional<std::vector<Span>> written_spans(toroid_region* region, const long* given_sizes,
                                               const toroid_argument* arguments) {
  const plan::Region& plans = RegionState::of(region).plans();
  const Undisturbed scope;
  plan::Symbols sizes;
  std::copy_n(given_sizes, plans.sizes.size(), &sizes[0]);
  if (!sizes_are_safe(plans, sizes)) return {};
  std::vector<plan::Box> footprints;
  footprints.reserve(plans.arguments.size());
  for (const plan::Array& array : plans.arguments)
    footprints.push_back(bounding_box(array.touches, sizes));
  std::vector<Storage> storage(plans.arguments.size());
  std::optional<std::vector<Span>> spans =
      view_arguments(plans, sizes, footprints, arguments, storage);
  if (spans)
    std::erase_if(*spans, [&](const Span& span) { return !plans.arguments[span.array].written; });
  return spans;
}

/// A span that has `address` inside has passed the guard, so it is another field of the same
/// structs.
void bound_window(toroid_window& window, const std::vector<Span>& written, Wide address,
                  long bytes) {
  window.toroid_first = 0;
  window.toroid_last = ULONG_MAX;
  for (const Span& span : written)
    if (span.end <= address)
      window.toroid_first = std::max<Wide>(window.toroid_first, span.end);
    else if (span.begin >= address + bytes)
      window.toroid_last = std::min<Wide>(window.toroid_last, span.begin - bytes);
}

}  // namespace
}  // namespace toroid::runtime

int toroid_guards_hold(toroid_region* region, const long* sizes, const toroid_argument* arguments) {
  using namespace toroid::runtime;
  return or_fail([&] { return written_spans(region, sizes, arguments) ? 1 : 0; });
}

int toroid_find_window(toroid_region* region, const long* sizes, const toroid_argument* arguments,
                       const char* address, long bytes, toroid_window* window) {
  using namespace toroid::runtime;
  return or_fail([&] {
    const std::optional<std::vector<Span>> written = written_spans(region, sizes, arguments);
    if (written) bound_window(*window, *written, reinterpret_cast<std::uintptr_t>(address), bytes);
    return written ? 1 : 0;
  });
}
