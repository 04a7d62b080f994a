#include "cost/model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

namespace toroid::cost {
namespace {

using namespace plan;

/// The cost of going through a phase once, apart from its work.
constexpr double kPhaseSeconds = 2e-7;
/// A later plan must be this much faster to win, since the earlier ones are simpler.
constexpr double kMargin = 0.97;

/// The pieces of one array often overlap, as the five shifts of a stencil do.
double bytes_of(const Plan& plan, const std::vector<Elements>& list, Symbols& symbols,
                const std::function<bool(const Elements&)>& prepare) {
  std::map<int, std::pair<double, Box>> totals;
  for (const Elements& elements : list) {
    if (!prepare(elements)) continue;
    auto& [volume, box] = totals.try_emplace(elements.array, 0.0, kNoBox).first->second;
    volume += estimate_volume(elements.piece, symbols);
    box = hull(box, bounding_box(elements.piece, symbols));
  }
  double bytes = 0;
  for (const auto& [array, total] : totals)
    bytes += std::min(total.first, total.second.volume(plan.arrays[array].rank())) *
             static_cast<double>(plan.arrays[array].bytes);
  return bytes;
}

class Estimator {
 public:
  Estimator(const Plan& plan, const Symbols& sizes, Grid grid, const Machine& machine)
      : plan_(&plan),
        machine_(&machine),
        symbols_(sizes),
        folding_(plan, sizes, grid),
        threads_(grid.size() == 1 ? machine.threads_alone : machine.threads),
        samples_{0, grid.size() / 2, grid.size() - 1} {}

  Estimate run() {
    Estimate total;
    if (held_bytes(0, true) > machine_->temporary_bytes)
      total.compute_seconds = std::numeric_limits<double>::infinity();
    const int ranks = folding_.grid().size();
    const bool fits_cache = held_bytes(ranks / 2, false) < machine_->cache_bytes * threads_;
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase) {
      set_middle_time(plan_->phases[phase]);
      const double seconds = compute_seconds(phase, fits_cache);
      total.compute_seconds += seconds;
      if (ranks > 1) total.exchange_seconds += exchange_seconds(phase, seconds);
    }
    if (ranks > 1)
      total.entry_exit_seconds = machine_->wake_seconds + (ranks - 1) * border_seconds();
    return total;
  }

 private:
  /// The bytes of one kind of set, over all phases, for one rank.
  double block_bytes(std::vector<Elements> Phase::* kind, int rank,
                     const std::function<bool(const Array&)>& counts) {
    std::vector<Elements> all;
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase)
      for (const Elements& elements : plan_->phases[phase].*kind)
        if (counts(plan_->arrays[elements.array]))
          all.push_back({elements.array, phase, elements.piece});
    return bytes_of(*plan_, all, symbols_, [&](const Elements& elements) {
      const Box block = folding_.block(elements.to.value_or(0), rank);
      symbols_.set_block(Symbols::kBlock, block);
      return !block.empty;
    });
  }

  double held_bytes(int rank, bool temporary_only) {
    return block_bytes(&Phase::holds, rank,
                       [&](const Array& array) { return array.temporary || !temporary_only; });
  }

  /// Rank 0 serves the others one after another.
  double border_seconds() {
    double bytes = 0;
    for (const int rank : {folding_.grid().size() / 2, folding_.grid().size() - 1})
      for (const auto kind : {&Phase::entry, &Phase::exit})
        bytes += block_bytes(kind, rank, [](const Array&) { return true; }) / 2;
    return 2 * machine_->message_seconds + bytes / machine_->border_bytes_per_second;
  }

  [[nodiscard]] double transfer_seconds(double messages, double bytes) const {
    return messages * machine_->message_seconds + bytes / machine_->network_bytes_per_second;
  }

  void set_middle_time(const Phase& phase) {
    for (const Piece& times : phase.times) {
      Box fixed;
      for (int level = 0; level < std::min<int>(times.dimensions(), fixed.sides.size()); ++level) {
        const Box box = bounding_box(times, symbols_, fixed);
        if (box.empty) break;
        const long middle = symbols_[Symbols::kTime + level] =
            box.sides[level].lo + box.sides[level].size() / 2;
        fixed.sides[level] = {middle, middle};
      }
    }
  }

  double compute_seconds(int position, bool fits_cache) {
    const Phase& phase = plan_->phases[position];
    const double runs = folding_.load(position).runs;
    double slowest = 0;
    for (const int rank : samples_) {
      const Load load = measure(phase, symbols_, folding_.block(position, rank));
      slowest = std::max(
          {slowest, load.seconds, fits_cache ? 0 : load.bytes / machine_->memory_bytes_per_second});
    }
    if (phase.kind == Phase::Kind::Serial) return slowest + runs * kPhaseSeconds;
    const double threads = std::clamp(useful_threads(position), 1.0, static_cast<double>(threads_));
    const double crowding =
        std::max(1.0, machine_->crowding * folding_.grid().size() / machine_->ranks);
    return crowding * std::min(slowest, slowest / threads + runs * machine_->fork_seconds) +
           runs * kPhaseSeconds;
  }

  /// Threads share a parallel block by points, and a pipeline's by the tiles of a wavefront.
  double useful_threads(int position) {
    const Phase& phase = plan_->phases[position];
    const Box extent =
        bounding_box(phase.extent, symbols_, folding_.block(position, folding_.grid().size() / 2));
    if (phase.kind != Phase::Kind::Pipeline) return extent.volume(phase.axes());
    const auto tiles = [&](int axis) {
      return std::ceil(static_cast<double>(extent.sides[axis].size()) /
                       static_cast<double>(phase.tile[axis]));
    };
    const double rows = tiles(phase.axes() - 2);
    const double columns = 4 * tiles(phase.axes() - 1);
    return extent.empty ? 1 : rows * columns / (rows + columns - 1);
  }

  double message_seconds(int phase, const std::vector<Elements>& list, const Box& step) {
    double slowest = 0;
    for (const int rank : samples_) {
      const std::vector<int> partners =
          find_partners(folding_, phase, list, symbols_, rank, true, step);
      if (partners.empty()) continue;
      const double bytes = bytes_of(*plan_, list, symbols_, [&](const Elements& elements) {
        return aim(symbols_, folding_, phase, elements, folding_.patch_of(rank),
                   folding_.patch_of(partners[partners.size() / 2]), step);
      });
      slowest =
          std::max(slowest, static_cast<double>(partners.size()) * transfer_seconds(1, bytes));
    }
    return slowest;
  }

  double exchange_seconds(int position, double compute) {
    const Phase& phase = plan_->phases[position];
    const double runs = folding_.load(position).runs;
    const Grid grid = folding_.grid();
    double seconds = runs * message_seconds(position, phase.sends, {});
    const Box extent = bounding_box(phase.extent, symbols_);
    const long steps = folding_.steps(position, extent, threads_);
    if (steps == 0) return seconds;

    const int middle = grid.size() / 2;
    Box step;
    step.sides[phase.stepped.value_or(0)] = folding_.step_range(position, extent, middle, 0, steps);
    const auto count = static_cast<double>(steps);
    if (phase.kind == Phase::Kind::Pipeline)
      return seconds +
             runs * count *
                 (message_seconds(position, phase.streams, step) + machine_->fork_seconds) +
             compute * (grid.size() - 1) / count;

    Box block = folding_.block(position, middle);
    block.sides[phase.stepped.value_or(0)] = step.sides[phase.stepped.value_or(0)];
    symbols_.set_block(Symbols::kBlock, block);
    for (const Move& move : phase.moves) {
      // Each rank is dealt `held` pieces, and the others pass through it.
      const double bytes = bytes_of(*plan_, phase.pieces, symbols_, [&](const Elements& elements) {
        return elements.array == move.array;
      });
      const double held = count / grid.side(move.along);
      seconds +=
          runs * ((count - held) * transfer_seconds(1, bytes) +
                  held * grid.size() *
                      (machine_->message_seconds + bytes / machine_->border_bytes_per_second));
    }
    return seconds + runs * count * machine_->fork_seconds;
  }

  const Plan* plan_;
  const Machine* machine_;
  Symbols symbols_;
  Folding folding_;
  int threads_;
  std::set<int> samples_;
};

std::vector<Grid> grids_for(const Plan& plan, const Machine& machine, Policy policy,
                            std::optional<Grid> shape) {
  std::size_t dimensions = 0;
  for (const Phase& phase : plan.phases) dimensions = std::max(dimensions, phase.folded.size());
  // Steps and their partners run along the first dimension only.
  for (const Phase& phase : plan.phases)
    if (phase.stepped) dimensions = std::min(dimensions, phase.folded.size());

  std::vector<Grid> grids;
  if (policy != Policy::Always) grids.emplace_back();
  if (policy == Policy::Never || dimensions == 0) return grids;
  if (shape) {
    grids.push_back(dimensions == 2 ? *shape : Grid{shape->size(), 1});
    return grids;
  }
  for (int ranks = machine.ranks; ranks >= (policy == Policy::Always ? machine.ranks : 2);
       ranks /= 2)
    for (int columns = 1; columns <= (dimensions == 2 ? ranks : 1); ++columns)
      if (ranks % columns == 0) grids.push_back({ranks / columns, columns});
  return grids;
}

}  // namespace

Estimate estimate(const Plan& plan, const Symbols& sizes, Grid grid, const Machine& machine) {
  return Estimator(plan, sizes, grid, machine).run();
}

std::vector<Choice> rank_choices(const Region& region, const Symbols& sizes, const Machine& machine,
                                 Policy policy, std::optional<Grid> shape) {
  std::vector<Choice> choices;
  for (int plan = 0; plan < std::ssize(region.plans); ++plan) {
    std::optional<Choice> best;
    for (const Grid grid : grids_for(region.plans[plan], machine, policy, shape)) {
      const Choice choice{plan, grid, estimate(region.plans[plan], sizes, grid, machine)};
      if (!best || choice.estimate.seconds() < kMargin * best->estimate.seconds()) best = choice;
    }
    if (!best) continue;
    const auto slower = std::ranges::find_if(choices, [&](const Choice& other) {
      return best->estimate.seconds() < kMargin * other.estimate.seconds();
    });
    choices.insert(slower, *best);
  }
  return choices;
}

}  // namespace toroid::cost
