#include "runtime/interior.h"

#include <algorithm>

namespace toroid::runtime {
namespace {

using plan::Box;

constexpr long kWidestRim = 8;

}  // namespace

Box find_interior(const plan::Phase& phase, plan::Symbols symbols, const Box& block,
                  const std::vector<Section>& sections) {
  const auto is_clear = [&](const Box& part) {
    symbols.set_block(plan::Symbols::kBlock, part);
    return std::ranges::none_of(phase.holds, [&](const plan::Elements& held) {
      return std::ranges::any_of(sections, [&](const Section& section) {
        return section.array == held.array && !bounding_box(held.piece, symbols, section.box).empty;
      });
    });
  };
  if (is_clear(block)) return block;
  for (long width = 1; width <= kWidestRim; width *= 2) {
    Box interior = block;
    for (int axis = 0; axis < phase.axes(); ++axis) {
      // A rim across the rows in memory would fetch a page for each few elements.
      const bool crosses_rows = phase.contiguous == axis && phase.axes() > 1;
      if (!crosses_rows && block.sides[axis].size() > 4 * width)
        interior.sides[axis] = {block.sides[axis].lo + width, block.sides[axis].hi - width};
    }
    if (!is_clear(interior)) continue;
    for (int axis = 0; axis < phase.axes(); ++axis)
      for (long plan::Range::* end : {&plan::Range::lo, &plan::Range::hi}) {
        Box wider = interior;
        wider.sides[axis].*end = block.sides[axis].*end;
        if (is_clear(wider)) interior = wider;
      }
    return interior;
  }
  return plan::kNoBox;
}

std::vector<Box> rim_of(Box block, const Box& interior, int axes) {
  if (interior.empty) return {block};
  std::vector<Box> parts;
  for (int axis = 0; axis < axes; ++axis) {
    const plan::Range whole = block.sides[axis];
    const plan::Range inner = interior.sides[axis];
    for (const plan::Range side : {plan::Range{whole.lo, inner.lo - 1}, {inner.hi + 1, whole.hi}})
      if (!side.empty()) parts.emplace_back(block).sides[axis] = side;
    block.sides[axis] = inner;
  }
  return parts;
}

}  // namespace toroid::runtime
