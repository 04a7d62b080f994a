#include "plan/folding.h"

#include <algorithm>
#include <cmath>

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
/// Even a plain copy is work: one thread alone would fetch what the others have in their caches.
constexpr double kSecondsPerByte = 1e-11;

bool are_alike(Range left, Range right) {
  const long all = hull(left, right).size();
  return all - intersection(left, right).size() <= std::max(2L, all / 4);
}

/// Nothing if even cuts will do.
std::optional<Cuts> balanced_cuts(Range range, int blocks,
                                  const std::function<double(Range)>& work) {
  if (range.size() < 2L * blocks) return {};
  const long slices = std::min(kSlices, range.size());
  std::vector<double> before{0};
  std::vector<double> densities;
  for (long slice = 0; slice < slices; ++slice) {
    const Range part = even_part(range, slice, slices);
    before.push_back(before.back() + work(part));
    densities.push_back((before.back() - before[slice]) / static_cast<double>(part.size()));
  }
  if (std::ranges::max(densities) <= kEvenWork * std::ranges::min(densities)) return {};
  std::vector<long> starts{range.lo};
  for (int at = 1; at < blocks; ++at) {
    const double share = before.back() * at / blocks;
    const long slice = std::ranges::upper_bound(before, share) - before.begin() - 1;
    starts.push_back(even_part(range, slice, slices).lo +
                     std::lround((share - before[slice]) / densities[slice]));
  }
  starts.push_back(range.hi + 1);
  return Cuts(starts);
}

/// The cuts that `fold` asks for, extended to cover `used`.
Cuts given_cuts(const Fold& fold, const Symbols& symbols, Range used, long blocks) {
  const Box box = bounding_box(fold.range, symbols);
  const Range given = box.empty ? used : box.sides[0];
  const Range all = hull(given, used);
  if (fold.cyclic > 0)
    return {{all.lo - modulo(all.lo - given.lo, fold.cyclic * blocks), all.hi}, fold.cyclic};
  std::vector<long> starts{all.lo};
  for (long block = 1; block < blocks; ++block)
    starts.push_back(even_part(given, block, blocks).lo);
  starts.push_back(all.hi + 1);
  return Cuts(starts);
}

}  // namespace

Load measure(const Phase& phase, const Symbols& symbols, const Box& block) {
  Load load;
  for (const Work& work : phase.work) {
    const double instances = estimate_volume(work.instances, symbols, block);
    load.range = hull(load.range, bounding_box(work.instances, symbols, block));
    const double seconds = instances * static_cast<double>(work.picoseconds) * 1e-12;
    load.seconds += seconds;
    load.seconds_by_pace.at(work.pace) += seconds;
    load.bytes += instances * static_cast<double>(work.bytes);
  }
  for (const Piece& times : phase.times)
    load.runs = std::max(load.runs, estimate_volume(times, symbols));
  if (const double seconds = load.seconds + load.bytes * kSecondsPerByte; seconds > 0)
    load.points_per_thread += static_cast<long>(
        std::min(1e15, kSecondsPerThread * load.runs * load.range.volume(phase.axes()) / seconds));
  return load;
}

bool passes_only_pivots(const Phase& phase) {
  return !phase.streams.empty() &&
         std::ranges::all_of(phase.streams, [&](const Elements& elements) {
           const auto follows_time = [&](int symbol) {
             return std::ranges::any_of(
                 elements.piece.conditions, [&](const Constraint& condition) {
                   return mentions(condition, Symbols::kTime, Symbols::kBlock) &&
                          mentions(condition, symbol, symbol + 1);
                 });
           };
           for (int lo = Symbols::kBlock; lo < Symbols::kBlock + 2 * phase.axes(); lo += 2)
             if (follows_time(lo) && follows_time(lo + 1)) return true;
           return false;
         });
}

Folding::Folding(const Plan& plan, const Symbols& symbols, Shape shape)
    : plan_(&plan), shape_(shape) {
  phases_.reserve(plan.phases.size());
  for (const Phase& phase : plan.phases) {
    Load& load =
        phases_.emplace_back(Folded{measure(phase, symbols), {Seating(shape.grid)}, {}}).load;
    if (load.range.empty) load.range.sides.fill({0, -1});
    for (const long dimension : phase.replicated)
      phases_.back().placement.replicate(static_cast<int>(dimension));
  }
  if (shape.grid.size() == 1) return;
  for (int dimension = 0; dimension < kGridDimensions; ++dimension)
    if (shape.grid.side(dimension) > 1) cut_dimension(symbols, dimension);

  for (int phase = 0; phase < std::ssize(plan.phases); ++phase) {
    if (plan.phases[phase].turns.empty()) continue;
    const Box& ranges = load(phase).range;
    place(phase, Turning(plan.phases[phase].turns.front(), Seating(shape.grid), ranges,
                         [&](int axis, long cells) {
                           for (const Placement::Axis& folded : placement(phase).axes)
                             if (folded.side == axis && folded.cuts.count() == cells)
                               return folded.cuts;
                           return Cuts::even(ranges.sides[axis], cells);
                         }));
  }
}

void Folding::cut_dimension(const Symbols& symbols, int dimension) {
  const int side = grid().side(dimension);
  // The phases that leave the cuts to us, each with its axis.
  std::vector<std::pair<int, int>> left;
  for (int phase = 0; phase < std::ssize(phases_); ++phase)
    for (const Fold& fold : plan_->phases[phase].folds) {
      if (fold.dimension != dimension || load(phase).range.empty) continue;
      if (fold.cyclic == 0 && fold.range.empty()) {
        left.emplace_back(phase, fold.axis);
        continue;
      }
      phases_[phase].placement.fold(
          fold.axis, given_cuts(fold, symbols, load(phase).range.sides[fold.axis], side),
          dimension);
    }
  std::ranges::stable_sort(left, std::greater{},
                           [&](const auto& entry) { return load(entry.first).seconds; });

  const auto range_of = [&](const auto& entry) {
    return load(entry.first).range.sides[entry.second];
  };
  while (!left.empty()) {
    const Range lead = range_of(left.front());
    const auto others = std::stable_partition(left.begin(), left.end(), [&](const auto& entry) {
      return are_alike(lead, range_of(entry));
    });
    const std::vector alike(left.begin(), others);
    left.erase(left.begin(), others);

    Range range = kNoRange;
    for (const auto& entry : alike) range = hull(range, range_of(entry));
    const auto work = [&](Range part) {
      double seconds = 0;
      for (const auto& [phase, axis] : alike) {
        Box slice;
        slice.sides[axis] = part;
        seconds += measure(plan_->phases[phase], symbols, slice).seconds;
      }
      return seconds;
    };
    std::optional<Cuts> cuts =
        shape_.cyclic > 0 ? Cuts(range, shape_.cyclic) : balanced_cuts(range, side, work);
    is_uneven_ = is_uneven_ || (cuts && shape_.cyclic == 0);
    if (!cuts) cuts = Cuts::even(range, side);
    for (const auto& [phase, axis] : alike) phases_[phase].placement.fold(axis, *cuts, dimension);
  }
}

std::vector<Box> Folding::blocks(int phase, int rank) const {
  if (rank >= grid().size()) return {};
  if (grid().size() == 1) return {Box{}};
  std::vector<Box> boxes;
  for (const Cell& cell : placement(phase).cells_of(rank))
    boxes.push_back(placement(phase).block(cell));
  return boxes;
}

long Folding::pipeline_steps(int phase, const Box& extent, int threads) const {
  const Phase& own = plan_->phases[phase];
  if (extent.empty || !own.stepped) return 0;
  const std::vector<Placement::Axis>& axes = placement(phase).axes;
  long waiting = 0;
  bool is_cyclic = false;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    waiting += placement(phase).period(axis) - 1;
    is_cyclic = is_cyclic || axes[axis].cuts.count() > placement(phase).period(axis);
  }
  // Several blocks of one rank may feed one of another, and their steps would arrive out of order.
  if (waiting == 0 || (is_cyclic && axes.size() > 1) || passes_only_pivots(own)) return 1;
  // Steps shorter than a tile lose its reuse; that pays only to get a few steps for each rank.
  const long length = extent.sides[*own.stepped].size();
  const long tile = std::max(1L, own.tile[*own.stepped] * (own.axes() == 2 ? threads : 1));
  return std::min(length, std::clamp((length + tile - 1) / tile, kStepsPerRank * waiting,
                                     8 * kStepsPerRank * waiting));
}

void Folding::place(int phase, Placement placement) {
  phases_[phase].placement = std::move(placement);
}

void Folding::place(int phase, const Turning& turning) {
  phases_[phase].turning = std::make_shared<Turning>(turning);
  place(phase, turning.work());
  const std::vector<Operand>& operands = plan_->phases[phase].operands;
  for (std::size_t at = 0; at < operands.size(); ++at)
    place(operands[at].home, turning.home(operands[at], turning.turn().routes[at]));
}

}  // namespace toroid::plan
