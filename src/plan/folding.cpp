#include "plan/folding.h"

#include <algorithm>
#include <numeric>

namespace toroid::plan {
namespace {

/// Work is sampled in this many slices of an axis, and taken as even if they differ by less than
/// this.
constexpr long kSlices = 32;
constexpr double kEvenWork = 1.25;

/// A pipeline has about this many steps for each rank that must wait for the first.
constexpr long kStepsPerRank = 8;

/// Less work than this is not worth another thread.
constexpr double kSecondsPerThread = 8e-6;

bool are_alike(Range left, Range right) {
  const long all = hull(left, right).size();
  return all - intersection(left, right).size() <= std::max(2L, all / 4);
}

std::vector<long> balanced_cuts(Range range, int blocks, const std::function<double(Range)>& work) {
  std::vector<long> cuts(blocks + 1);
  for (int at = 0; at <= blocks; ++at) cuts[at] = even_part(range, at, blocks).lo;
  if (blocks == 1 || range.size() < 2L * blocks) return cuts;

  const long slices = std::min(kSlices, range.size());
  std::vector<double> before{0};
  std::vector<double> densities;
  for (long slice = 0; slice < slices; ++slice) {
    const Range part = even_part(range, slice, slices);
    before.push_back(before.back() + work(part));
    densities.push_back((before.back() - before[slice]) / static_cast<double>(part.size()));
  }
  if (std::ranges::max(densities) <= kEvenWork * std::ranges::min(densities)) return cuts;
  for (int at = 1; at < blocks; ++at) {
    const double share = before.back() * at / blocks;
    const long slice = std::ranges::upper_bound(before, share) - before.begin() - 1;
    cuts[at] = even_part(range, slice, slices).lo +
               static_cast<long>((share - before[slice]) / densities[slice]);
  }
  return cuts;
}

}  // namespace

Range even_part(Range range, long index, long count) {
  const auto start = [&](long part) {
    return range.lo +
           static_cast<long>((static_cast<__int128_t>(range.size()) * part + count - 1) / count);
  };
  return {start(index), start(index + 1) - 1};
}

Load measure(const Phase& phase, const Symbols& symbols, const Box& block) {
  Load load;
  for (const Work& work : phase.work) {
    const double instances = estimate_volume(work.instances, symbols, block);
    load.range = hull(load.range, bounding_box(work.instances, symbols, block));
    load.seconds += instances * static_cast<double>(work.picoseconds) * 1e-12;
    load.bytes += instances * static_cast<double>(work.bytes);
  }
  for (const Piece& times : phase.times)
    load.runs = std::max(load.runs, estimate_volume(times, symbols));
  if (load.seconds > 0)
    load.points_per_thread += static_cast<long>(std::min(
        1e15, kSecondsPerThread * load.runs * load.range.volume(phase.axes()) / load.seconds));
  return load;
}

Folding::Folding(const Plan& plan, const Symbols& symbols, Grid grid) : plan_(&plan), grid_(grid) {
  for (const Phase& phase : plan.phases) loads_.push_back(measure(phase, symbols));
  for (const int dimension : {0, 1})
    if (grid.side(dimension) > 1) cut_dimension(symbols, dimension);
}

void Folding::cut_dimension(const Symbols& symbols, int dimension) {
  const std::vector<Phase>& phases = plan_->phases;
  const auto range_of = [&](std::size_t phase) {
    return loads_[phase].range.sides[phases[phase].folded[dimension]];
  };
  std::vector<std::size_t> left;
  for (std::size_t phase = 0; phase < phases.size(); ++phase)
    if (std::ssize(phases[phase].folded) > dimension && !loads_[phase].range.empty)
      left.push_back(phase);
  std::ranges::stable_sort(left, std::greater{},
                           [&](std::size_t phase) { return loads_[phase].seconds; });

  cuts_[dimension].resize(phases.size());
  while (!left.empty()) {
    const Range lead = range_of(left.front());
    const auto others = std::stable_partition(left.begin(), left.end(), [&](std::size_t phase) {
      return are_alike(lead, range_of(phase));
    });
    const std::vector<std::size_t> alike(left.begin(), others);
    left.erase(left.begin(), others);

    Range range = kNoRange;
    for (const std::size_t phase : alike) range = hull(range, range_of(phase));
    const std::vector<long> cuts = balanced_cuts(range, grid_.side(dimension), [&](Range part) {
      double seconds = 0;
      for (const std::size_t phase : alike) {
        Box slice;
        slice.sides[phases[phase].folded[dimension]] = part;
        seconds += measure(phases[phase], symbols, slice).seconds;
      }
      return seconds;
    });
    for (const std::size_t phase : alike) cuts_[dimension][phase] = cuts;
  }
}

Box Folding::block(int phase, const Patch& ranks) const {
  Box box;
  for (const int dimension : {0, 1}) {
    if (cuts_[dimension].empty() || cuts_[dimension][phase].empty()) {
      box.empty = box.empty || ranks[dimension].lo > 0;
      continue;
    }
    const std::vector<long>& cuts = cuts_[dimension][phase];
    Range& side = box.sides[plan_->phases[phase].folded[dimension]];
    side = {cuts[ranks[dimension].lo], cuts[ranks[dimension].hi + 1] - 1};
    box.empty = box.empty || side.empty();
  }
  return box;
}

Patch Folding::patch_of(int rank) const {
  const long row = grid_.coordinate(rank, 0);
  const long column = grid_.coordinate(rank, 1);
  return {Range{row, row}, Range{column, column}};
}

Box Folding::block(int phase, int rank) const { return block(phase, patch_of(rank)); }

std::vector<int> Folding::find_ranks(const std::function<bool(const Patch&)>& matches) const {
  std::vector<int> ranks;
  std::vector<Patch> open{{Range{0, grid_.rows - 1}, Range{0, grid_.columns - 1}}};
  while (!open.empty()) {
    const Patch patch = open.back();
    open.pop_back();
    if (!matches(patch)) continue;
    const int longer = patch[0].size() >= patch[1].size() ? 0 : 1;
    if (patch[longer].size() == 1) {
      ranks.push_back(static_cast<int>(patch[0].lo * grid_.columns + patch[1].lo));
      continue;
    }
    for (const long half : {0, 1}) {
      open.push_back(patch);
      open.back()[longer] = even_part(patch[longer], half, 2);
    }
  }
  std::ranges::sort(ranks);
  return ranks;
}

long Folding::steps(int phase, const Box& extent, int threads) const {
  const Phase& own = plan_->phases[phase];
  if (extent.empty || !own.stepped) return 0;
  if (own.kind == Phase::Kind::Modular) return std::lcm(grid_.rows, grid_.columns);
  if (grid_.size() == 1) return 1;
  // Steps shorter than a tile lose its reuse; that pays only to get a few steps for each rank.
  const long length = extent.sides[*own.stepped].size();
  const long tile = own.tile[*own.stepped] * (own.axes() == 2 ? threads : 1);
  const long waiting = grid_.size() - 1;
  return std::min(length, std::clamp((length + tile - 1) / tile, kStepsPerRank * waiting,
                                     8 * kStepsPerRank * waiting));
}

Range Folding::step_range(int phase, const Box& extent, int rank, long step, long steps) const {
  const Phase& own = plan_->phases[phase];
  long index = step;
  if (own.kind == Phase::Kind::Modular) {
    index *= own.turn[0];
    for (int dimension = 0; dimension + 1 < std::ssize(own.turn); ++dimension)
      index += own.turn[dimension + 1] * grid_.coordinate(rank, dimension) *
               (steps / grid_.side(dimension));
  }
  return even_part(extent.sides[own.stepped.value_or(0)], (index % steps + steps) % steps, steps);
}

bool aim(Symbols& symbols, const Folding& folding, int phase, const Elements& elements,
         const Patch& from, const Patch& to, const Box& step) {
  Box source = folding.block(phase, from);
  for (int axis = 0; axis < 3; ++axis)
    source.sides[axis] = intersection(source.sides[axis], step.sides[axis]);
  const Box target =
      elements.to ? folding.block(*elements.to, to) : Box{{}, to[0].lo > 0 || to[1].lo > 0};
  symbols.set_block(Symbols::kBlock, source);
  symbols.set_block(Symbols::kToBlock, target);
  return !source.empty && !target.empty;
}

std::vector<int> find_partners(const Folding& folding, int phase, const std::vector<Elements>& list,
                               Symbols symbols, int rank, bool is_sender, const Box& step) {
  const Patch own = folding.patch_of(rank);
  return folding.find_ranks([&](const Patch& other) {
    return other != own && std::ranges::any_of(list, [&](const Elements& elements) {
             return aim(symbols, folding, phase, elements, is_sender ? own : other,
                        is_sender ? other : own, step) &&
                    !bounding_box(elements.piece, symbols).empty;
           });
  });
}

}  // namespace toroid::plan
