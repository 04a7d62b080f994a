#include "runtime/exchange.h"

#include <algorithm>

#include "plan/deliveries.h"

namespace toroid::runtime {
namespace {

using plan::Box;
using plan::Elements;
using plan::Placement;
using plan::Symbols;

/// Between two ranks, a collective is only a message with more to set up.
constexpr std::size_t kShortestLine = 3;

/// Each rank has at most one block, and the grid's own place.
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

/// The dimensions of the grid along which the receiver's block decides only whether it gets the
/// piece, and not what is in it, as a bit mask.
unsigned shared_dimensions(const plan::Piece& piece, const Placement& targets) {
  unsigned mask = 0;
  for (int dimension = 0; dimension < plan::kGridDimensions; ++dimension)
    for (std::size_t axis = 0; axis < targets.axes.size(); ++axis) {
      const int first = Symbols::kToBlock + 2 * targets.axes[axis].side;
      const auto couples = [&](const plan::Constraint& condition) {
        return mentions(condition, first, first + 2) &&
               mentions(condition, Symbols::kBlock, Symbols::kToBlock);
      };
      if (targets.rules[dimension].pattern[axis] != 0 && !is_bounded_by(piece, first, first + 2) &&
          std::ranges::none_of(piece.conditions, couples))
        mask |= 1U << dimension;
    }
  return mask;
}

bool all_receive(const Workspace& workspace, const Elements& elements,
                 const std::vector<int>& line) {
  Symbols symbols = workspace.symbols;
  return std::ranges::all_of(line, [&](int member) {
    const std::vector<Box> blocks = workspace.folding().blocks(elements.to, member);
    if (blocks.empty()) return false;
    symbols.set_block(Symbols::kToBlock, blocks.front());
    return std::ranges::all_of(elements.piece.conditions, [&](const plan::Constraint& condition) {
      return mentions(condition, Symbols::kBlock, Symbols::kToBlock) || is_met(condition, symbols);
    });
  });
}

/// Finds a line of ranks that all read the same sets, and returns what each has of them. All of its
/// members come to the same answer.
std::map<int, Parcel> find_shared(Workspace& workspace, int phase, Exchange& exchange) {
  const plan::Folding& folding = workspace.folding();
  std::vector<const Elements*> shared;
  unsigned along = 0;
  for (const Elements& elements : workspace.phase(phase).sends) {
    const Placement& targets = folding.placement(elements.to);
    if (!is_simple(folding.placement(phase)) || !is_simple(targets)) continue;
    const unsigned mask = shared_dimensions(elements.piece, targets);
    // The choice of dimensions must not depend on the rank.
    if (exchange.line.size() < kShortestLine) {
      along = mask;
      exchange.line = targets.seating.line(targets.seating.position_of(workspace.rank), mask);
    }
    if ((mask & along) == along && exchange.line.size() >= kShortestLine &&
        all_receive(workspace, elements, exchange.line))
      shared.push_back(&elements);
  }

  std::map<int, Parcel> parcels;
  std::size_t bytes = 0;
  for (std::size_t at = 0; !shared.empty() && at < exchange.line.size(); ++at) {
    Parcel& parcel = parcels.try_emplace(exchange.line[at], workspace).first->second;
    for (const Box& from : folding.blocks(phase, exchange.line[at]))
      for (const Elements* elements : shared) {
        plan::Delivery{elements, {}, from, folding.blocks(elements->to, workspace.rank).front()}
            .aim(workspace.symbols);
        parcel.add(*elements);
      }
    bytes += total_bytes(exchange.shared.emplace_back(parcel.segments()));
  }
  if (bytes > 0 && bytes <= kInnerChunk) return parcels;
  exchange = {};
  return {};
}

}  // namespace

Exchange plan_exchange(Workspace& workspace, int phase) {
  const plan::Folding& folding = workspace.folding();
  const std::vector<Elements>& sends = workspace.phase(phase).sends;
  const int rank = workspace.rank;
  Exchange exchange;
  std::map<int, Parcel> shared;
  if (static_cast<std::size_t>(folding.grid().size()) >= kShortestLine)
    shared = find_shared(workspace, phase, exchange);

  for (const bool is_send : {false, true})
    for (const auto& [partner, deliveries] :
         is_send ? outgoing(folding, phase, sends, workspace.symbols, rank,
                            folding.placement(phase).cells_of(rank))
                 : incoming(folding, phase, sends, workspace.symbols, rank)) {
      Parcel parcel(workspace);
      for (const plan::Delivery& delivery : deliveries) {
        delivery.aim(workspace.symbols);
        parcel.add(*delivery.elements);
        exchange.sections.push_back(
            {delivery.elements->array, bounding_box(delivery.elements->piece, workspace.symbols)});
      }
      if (shared.contains(partner)) parcel.remove(shared.at(is_send ? rank : partner));
      if (std::vector<Segment> segments = parcel.segments(); !segments.empty())
        exchange.messages.push_back({partner, is_send, std::move(segments)});
    }
  return exchange;
}

std::optional<std::vector<bool>> time_signature(const plan::Phase& phase, const Symbols& symbols) {
  std::vector<bool> signature;
  for (const Elements& elements : phase.sends) {
    if (is_bounded_by(elements.piece, Symbols::kTime, Symbols::kBlock)) return {};
    for (const plan::Constraint& condition : elements.piece.conditions) {
      if (!mentions(condition, Symbols::kTime, Symbols::kBlock)) continue;
      if (mentions(condition, Symbols::kBlock, Symbols::kEnd)) return {};
      signature.push_back(is_met(condition, symbols));
    }
  }
  return signature;
}

}  // namespace toroid::runtime
