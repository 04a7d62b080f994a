#include "plan/deliveries.h"

#include <algorithm>

namespace toroid::plan {
namespace {

using Parts = std::vector<const Elements*>;

std::map<int, Parts> by_target(const std::vector<Elements>& list) {
  std::map<int, Parts> targets;
  for (const Elements& elements : list) targets[elements.to].push_back(&elements);
  return targets;
}

bool has_elements(const Delivery& delivery, Symbols& symbols) {
  delivery.aim(symbols);
  return !delivery.from.empty && !bounding_box(delivery.elements->piece, symbols).empty;
}

bool has_any(const Parts& parts, Delivery delivery, Symbols& symbols) {
  return std::ranges::any_of(parts, [&](const Elements* elements) {
    delivery.elements = elements;
    return has_elements(delivery, symbols);
  });
}

void add(Deliveries& deliveries, int partner, const Parts& parts, Delivery delivery,
         Symbols& symbols) {
  for (const Elements* elements : parts) {
    delivery.elements = elements;
    if (has_elements(delivery, symbols)) deliveries[partner].push_back(delivery);
  }
}

}  // namespace

Deliveries outgoing(const Folding& folding, int phase, const std::vector<Elements>& list,
                    Symbols symbols, int rank, const std::vector<Cell>& cells, const Box& step) {
  const Placement& sources = folding.placement(phase);
  Deliveries deliveries;
  for (const auto& entry : by_target(list)) {
    const Placement& targets = folding.placement(entry.first);
    for (const Cell& source : cells) {
      const Box from = intersection(sources.block(source), step);
      const Matcher reads = [&](const Box& to) {
        return has_any(entry.second, {nullptr, source, from, to}, symbols);
      };
      for (const Cell& target : targets.find_cells(reads))
        for (const int partner : targets.owners(target))
          if (partner != rank && sources.owner(source, partner) == rank)
            add(deliveries, partner, entry.second, {nullptr, source, from, targets.block(target)},
                symbols);
    }
  }
  return deliveries;
}

Deliveries incoming(const Folding& folding, int phase, const std::vector<Elements>& list,
                    Symbols symbols, int rank, const Box& step) {
  const Placement& sources = folding.placement(phase);
  Deliveries deliveries;
  for (const auto& entry : by_target(list))
    for (const Box& to : folding.blocks(entry.first, rank))
      for (const Cell& source : sources.find_cells([&](const Box& from) {
             return has_any(entry.second, {nullptr, {}, intersection(from, step), to}, symbols);
           }))
        if (const int partner = sources.owner(source, rank); partner != rank)
          add(deliveries, partner, entry.second,
              {nullptr, source, intersection(sources.block(source), step), to}, symbols);
  return deliveries;
}

}  // namespace toroid::plan
