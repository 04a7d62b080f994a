#include "runtime/exchange.h"

#include <algorithm>

#include "plan/shared_line.h"

namespace toroid::runtime {
namespace {

using plan::Elements;
using plan::Symbols;

/// Returns what each rank of the shared line has for the others.
std::map<int, Parcel> find_shared(Workspace& workspace, int phase, Exchange& exchange) {
  const plan::SharedLine line =
      find_shared_line(workspace.folding(), phase, workspace.symbols, workspace.rank);
  exchange.line = line.ranks;
  std::map<int, Parcel> parcels;
  std::size_t bytes = 0;
  for (const int member : line.ranks) {
    Parcel& parcel = parcels.try_emplace(member, workspace).first->second;
    for (const plan::Delivery& delivery : shared_part(workspace.folding(), phase, line, member)) {
      delivery.aim(workspace.symbols);
      parcel.add(*delivery.elements);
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
  std::map<int, Parcel> shared = find_shared(workspace, phase, exchange);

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

TimeConditions time_conditions(const plan::Phase& phase) {
  if (std::ranges::none_of(phase.times, &plan::Piece::dimensions)) return {};
  std::vector<const plan::Constraint*> conditions;
  for (const Elements& elements : phase.sends) {
    if (is_bounded_by(elements.piece, Symbols::kTime, Symbols::kBlock)) return {};
    for (const plan::Constraint& condition : elements.piece.conditions) {
      if (!mentions(condition, Symbols::kTime, Symbols::kBlock)) continue;
      if (mentions(condition, Symbols::kBlock, Symbols::kEnd)) return {};
      const auto is_same = [&](const plan::Constraint* other) { return *other == condition; };
      if (std::ranges::none_of(conditions, is_same)) conditions.push_back(&condition);
    }
  }
  return conditions;
}

}  // namespace toroid::runtime
