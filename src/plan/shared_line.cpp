#include "plan/shared_line.h"

namespace toroid::plan {
namespace {

/// Between two ranks, a collective is only a message with more to set up.
constexpr std::size_t kShortestLine = 3;

bool all_receive(const Folding& folding, Symbols symbols, const Elements& elements,
                 const std::vector<int>& line) {
  return std::ranges::all_of(line, [&](int member) {
    const std::vector<Box> blocks = folding.blocks(elements.to, member);
    if (blocks.empty()) return false;
    symbols.set_block(Symbols::kToBlock, blocks.front());
    return std::ranges::all_of(elements.piece.conditions, [&](const Constraint& condition) {
      return mentions(condition, Symbols::kBlock, Symbols::kToBlock) || is_met(condition, symbols);
    });
  });
}

}  // namespace

bool is_simple(const Placement& placement) {
  return !placement.seating.is_relabelled() &&
         std::ranges::all_of(placement.rules,
                             [](const Placement::Rule& rule) {
                               return rule.copies == 1 && rule.held == 1 &&
                                      std::ranges::count(rule.pattern, 0) + 1 >=
                                          std::ssize(rule.pattern);
                             }) &&
         std::ranges::all_of(placement.axes,
                             [](const Placement::Axis& axis) { return axis.cuts.size() == 0; });
}

unsigned shared_dimensions(const Piece& piece, const Placement& targets) {
  unsigned mask = 0;
  for (int dimension = 0; dimension < kGridDimensions; ++dimension)
    for (std::size_t axis = 0; axis < targets.axes.size(); ++axis) {
      const int first = Symbols::kToBlock + 2 * targets.axes[axis].side;
      const auto couples = [&](const Constraint& condition) {
        return mentions(condition, first, first + 2) &&
               mentions(condition, Symbols::kBlock, Symbols::kToBlock);
      };
      if (targets.rules[dimension].pattern[axis] != 0 && !is_bounded_by(piece, first, first + 2) &&
          std::ranges::none_of(piece.conditions, couples))
        mask |= 1U << dimension;
    }
  return mask;
}

SharedLine find_shared_line(const Folding& folding, int phase, const Symbols& symbols, int rank) {
  if (static_cast<std::size_t>(folding.grid().size()) < kShortestLine) return {};
  SharedLine line;
  unsigned along = 0;
  for (const Elements& elements : folding.plan().phases[phase].sends) {
    const Placement& targets = folding.placement(elements.to);
    if (!is_simple(folding.placement(phase)) || !is_simple(targets)) continue;
    const unsigned mask = shared_dimensions(elements.piece, targets);
    // The choice of dimensions must not depend on the rank.
    if (line.ranks.size() < kShortestLine) {
      along = mask;
      line.ranks = targets.seating.line(targets.seating.position_of(rank), mask);
    }
    if ((mask & along) == along && line.ranks.size() >= kShortestLine &&
        all_receive(folding, symbols, elements, line.ranks))
      line.sets.emplace_back(&elements, folding.blocks(elements.to, rank).front());
  }
  return line.sets.empty() ? SharedLine{} : line;
}

std::vector<Delivery> shared_part(const Folding& folding, int phase, const SharedLine& line,
                                  int member) {
  std::vector<Delivery> deliveries;
  for (const Box& from : folding.blocks(phase, member))
    for (const auto& [elements, to] : line.sets) deliveries.push_back({elements, {}, from, to});
  return deliveries;
}

}  // namespace toroid::plan
