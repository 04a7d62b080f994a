#include "cost/layout_choice.h"

#include <cmath>

namespace toroid::cost {
namespace {

using namespace plan;

/// Finding the partners of an array's elements, and memory for a copy of them.
constexpr double kRedistributionSeconds = 5e-5;

/// A caller has chosen the number of ranks to suit the arrays. So a plan should hold no more than
/// this many times a rank's share of them, unless that is a trifle, or none can.
constexpr double kShares = 3;
constexpr double kTrifleBytes = 1e6;

/// A plan that collects a whole matrix on a rank must be this much faster to win.
constexpr double kWholeArrayPenalty = 0.25;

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

/// Whether the last rank would collect all of an array that is spread out.
bool collects_whole_array(const Folding& folding, Symbols symbols, const Layouts& layouts) {
  for (int phase = 0; phase < std::ssize(folding.plan().phases); ++phase)
    for (const Box& block : folding.blocks(phase, folding.grid().size() - 1)) {
      symbols.set_block(Symbols::kBlock, block);
      for (const Elements& elements : folding.plan().phases[phase].entry) {
        const Array& array = folding.plan().arrays[elements.array];
        const Placement& layout = layouts.at(elements.array);
        const Box box = bounding_box(elements.piece, symbols);
        if (array.rank() > 1 && box == bounding_box(array.touches, symbols) &&
            layout.volume_of(folding.grid().size() - 1, box, array.rank()) <
                box.volume(array.rank()))
          return true;
      }
    }
  return false;
}

Estimate estimate_in(const Folding& folding, const Symbols& sizes, const Layouts& layouts,
                     const Machine& machine) {
  Estimate total = estimate(folding, sizes, machine);
  total.entry_exit_seconds = 0;
  for (const int rank : spread_ranks(folding.grid()))
    total.entry_exit_seconds =
        std::max(total.entry_exit_seconds, border_seconds(folding, sizes, layouts, rank, machine));
  if (collects_whole_array(folding, sizes, layouts))
    total.entry_exit_seconds += kWholeArrayPenalty * total.seconds();
  return total;
}

/// Fits `folding` to the layouts where that is faster than its own balanced blocks.
Estimate suit_layouts(Folding& folding, const Symbols& sizes, const Layouts& layouts,
                      const Machine& machine) {
  const Estimate plain = estimate_in(folding, sizes, layouts, machine);
  if (folding.grid().size() != machine.ranks || machine.ranks == 1) return plain;
  Folding fitted = folding;
  fit_layouts(fitted, sizes, layouts);
  Estimate better = estimate_in(fitted, sizes, layouts, machine);
  // A phase may follow a layout onto another grid, but a shape that has that grid should win.
  for (int phase = 0; phase < std::ssize(fitted.plan().phases); ++phase)
    if (fitted.plan().phases[phase].kind != Phase::Kind::Home &&
        fitted.placement(phase).seating.grid() != fitted.grid())
      better.entry_exit_seconds += better.seconds() / 20;
  if (better.seconds() > plain.seconds()) return plain;
  folding = fitted;
  return better;
}

double bytes_per_rank(const Region& region, const Symbols& sizes, const Layouts& layouts) {
  double bytes = 0;
  for (const auto& [position, layout] : layouts) {
    const Array& array = region.arguments[position];
    bytes += bounding_box(array.touches, sizes).volume(array.rank()) *
             static_cast<double>(array.bytes) /
             static_cast<double>(layout.span(0) * layout.span(1) * layout.span(2));
  }
  return bytes;
}

}  // namespace

std::pair<Choice, Folding> choose_for_layouts(const Region& region, const Symbols& sizes,
                                              const Layouts& layouts, const Machine& machine,
                                              const Wishes& wishes, long place) {
  const double most_bytes =
      wishes.memory_bytes ? static_cast<double>(*wishes.memory_bytes) : machine.memory_bytes;
  const auto rank_within = [&](double memory_bytes) {
    Wishes limited = wishes;
    limited.memory_bytes = static_cast<long>(std::min(most_bytes, memory_bytes));
    return rank_choices(region, sizes, machine, Policy::Always, limited,
                        [&](Folding& folding, const Machine& own) {
                          return suit_layouts(folding, sizes, layouts, own);
                        });
  };
  std::vector<Choice> choices =
      rank_within(std::max(kTrifleBytes, kShares * bytes_per_rank(region, sizes, layouts)));
  if (std::isinf(choices.front().estimate.seconds())) choices = rank_within(most_bytes);
  const Choice& best = choices[place % choices.size()];
  Folding folding(region.plans[best.plan], sizes, best.shape);
  suit_layouts(folding, sizes, layouts, machine);
  return {best, folding};
}

}  // namespace toroid::cost
