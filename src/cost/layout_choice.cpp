#include "cost/layout_choice.h"

namespace toroid::cost {
namespace {

using namespace plan;

/// Finding the partners of an array's elements, and memory for a copy of them.
constexpr double kRedistributionSeconds = 5e-5;

/// What a rank lacks comes from others. An array that is not all there is also copied.
double border_seconds(const Folding& folding, Symbols symbols, const Layouts& layouts, int rank,
                      const Machine& machine) {
  double seconds = 0;
  for (const auto kind : {&Phase::entry, &Phase::exit}) {
    // For each array, the bytes of its largest set in each block, and those of them that it lacks.
    std::map<int, std::pair<double, double>> totals;
    for (int phase = 0; phase < std::ssize(folding.plan().phases); ++phase)
      for (const Box& block : folding.blocks(phase, rank)) {
        symbols.set_block(Symbols::kBlock, block);
        std::map<int, std::pair<double, double>> largest;
        for (const Elements& elements : folding.plan().phases[phase].*kind) {
          const Array& array = folding.plan().arrays[elements.array];
          const Box box = bounding_box(elements.piece, symbols);
          if (box.empty) continue;
          const double bytes =
              estimate_volume(elements.piece, symbols) * static_cast<double>(array.bytes);
          const double owned = layouts.at(elements.array).volume_of(rank, box, array.rank()) /
                               box.volume(array.rank());
          auto& [all, lacking] = largest[elements.array];
          all = std::max(all, bytes);
          lacking = std::max(lacking, bytes * (1 - owned));
        }
        for (const auto& [array, bytes] : largest)
          totals[array] = {totals[array].first + bytes.first, totals[array].second + bytes.second};
      }
    for (const auto& [array, bytes] : totals)
      if (bytes.second > 0)
        seconds += kRedistributionSeconds + bytes.second / machine.network_bytes_per_second +
                   bytes.first / machine.border_bytes_per_second;
  }
  return seconds;
}

Estimate estimate_in(const Folding& folding, const Symbols& sizes, const Layouts& layouts,
                     const Machine& machine) {
  Estimate total = estimate(folding, sizes, machine);
  total.entry_exit_seconds = 0;
  const std::vector<int> ranks = spread_ranks(folding.grid());
  for (const int rank : ranks)
    total.entry_exit_seconds +=
        border_seconds(folding, sizes, layouts, rank, machine) / static_cast<double>(ranks.size());
  return total;
}

}  // namespace

Estimate suit_layouts(Folding& folding, const Symbols& sizes, const Layouts& layouts,
                      const Machine& machine) {
  const Estimate plain = estimate_in(folding, sizes, layouts, machine);
  if (folding.grid().size() != machine.ranks || machine.ranks == 1) return plain;
  Folding fitted = folding;
  fit_layouts(fitted, sizes, layouts);
  Estimate better = estimate_in(fitted, sizes, layouts, machine);
// A phase may follow a layout onto another grid, but a shape that has that grid should win.
for (int phase = 0; phase < std::ssize(fitted.plan().phases); ++phase)
  if (fitted.placement(phase).seating.grid() != fitted.grid()) better.entry_exit_seconds += better.seconds() / 20;
  if (better.seconds() > plain.seconds()) return plain;
  folding = fitted;
  return better;
}

}  // namespace toroid::cost
