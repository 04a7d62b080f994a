#include "cost/model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "cost/traffic.h"
#include "plan/deliveries.h"
#include "plan/tasks.h"

namespace toroid::cost {
namespace {

using namespace plan;

/// The cost of going through a phase once, apart from its work.
constexpr double kPhaseSeconds = 2e-7;
/// Uneven work is compared between ranks in this many spans of time.
constexpr long kSpans = 4;
/// Of more blocks or partners than this, some stand for the others.
constexpr std::size_t kSamples = 8;

/// Adds up the bytes of sets that may overlap, as the five shifts of a stencil do.
class Tally {
 public:
  void add(const Elements& elements, const Symbols& symbols) {
    auto& [volume, box] = arrays_.try_emplace(elements.array, 0.0, kNoBox).first->second;
    volume += estimate_volume(elements.piece, symbols);
    box = hull(box, bounding_box(elements.piece, symbols));
  }

  [[nodiscard]] double bytes(const Plan& plan) const {
    double sum = 0;
    for (const auto& [array, total] : arrays_)
      sum += std::min(total.first, total.second.volume(plan.arrays[array].rank())) *
             static_cast<double>(plan.arrays[array].bytes);
    return sum;
  }

 private:
  std::map<int, std::pair<double, Box>> arrays_;
};

class Estimator {
 public:
  Estimator(const Folding& folding, const Symbols& sizes, const Machine& machine)
      : plan_(&folding.plan()),
        machine_(&machine),
        symbols_(sizes),
        folding_(&folding),
        ranks_(folding.grid().size()),
        threads_(ranks_ == 1 ? machine.threads_alone : machine.threads),
        samples_(sample_ranks(folding.grid())) {
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase)
      for (const int rank : samples_) blocks_[{phase, rank}] = folding.blocks(phase, rank);
  }

  Estimate run() {
    Estimate total;
    const double held = block_bytes(&Phase::holds, ranks_ / 2, false);
    const bool fits_cache = held < machine_->cache_bytes * threads_;
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase) {
      const Phase& own = plan_->phases[phase];
      set_middle_time(own);
      const double seconds = own.kind == Phase::Kind::Home ? 0 : compute_seconds(phase, fits_cache);
      total.compute_seconds += seconds;
      if (ranks_ == 1) continue;
      total.exchange_seconds += runs_of(phase) * message_seconds(phase, own.sends, {});
      if (own.stepped) total.exchange_seconds += pipeline_seconds(phase, seconds);
      if (!own.turns.empty()) total.exchange_seconds += runs_of(phase) * turning_seconds(phase);
    }
    if (ranks_ > 1)
      total.entry_exit_seconds = machine_->wake_seconds + (ranks_ - 1) * border_seconds();
    total.buffer_bytes = piece_bytes_;
    if (block_bytes(&Phase::holds, 0, true) > machine_->temporary_bytes ||
        (ranks_ > 1 && std::max(held, block_bytes(&Phase::holds, 0, false)) + piece_bytes_ >
                           machine_->memory_bytes))
      total.compute_seconds = std::numeric_limits<double>::infinity();
    return total;
  }

 private:
  [[nodiscard]] const std::vector<Box>& blocks(int phase, int rank) const {
    return blocks_.at({phase, rank});
  }

  /// A home sends whenever its phase runs.
  [[nodiscard]] double runs_of(int position) const {
    for (int phase = 0; phase < position; ++phase)
      if (std::ranges::count(plan_->phases[phase].operands, position, &Operand::home) > 0)
        return runs_of(phase);
    return folding_->load(position).runs;
  }

  /// The bytes of one kind of set, over all phases, for one rank.
  double block_bytes(std::vector<Elements> Phase::* kind, int rank, bool temporary_only) {
    Tally tally;
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase)
      for (const Box& block : blocks(phase, rank)) {
        symbols_.set_block(Symbols::kBlock, block);
        for (const Elements& elements : plan_->phases[phase].*kind)
          if (!temporary_only || plan_->arrays[elements.array].temporary)
            tally.add(elements, symbols_);
      }
    return tally.bytes(*plan_);
  }

  /// Rank 0 serves the others one after another.
  double border_seconds() {
    double bytes = 0;
    for (const int rank : samples_)
      for (const auto kind : {&Phase::entry, &Phase::exit})
        if (rank != 0)
          bytes += block_bytes(kind, rank, false) / static_cast<double>(samples_.size() - 1);
    return 2 * machine_->message_seconds + bytes / machine_->border_bytes_per_second;
  }

  [[nodiscard]] double transfer_seconds(double bytes) const {
    return machine_->message_seconds + bytes / machine_->network_bytes_per_second;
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

  /// Of the part of a rank's blocks that lies in `span`, on one core.
  double work_seconds(int position, int rank, const Box& span, bool fits_cache) {
    const Machine standard;
    const std::array slowness{
        standard.scalar_operations_per_second / machine_->scalar_operations_per_second,
        standard.vector_operations_per_second / machine_->vector_operations_per_second,
        standard.tile_operations_per_second / machine_->tile_operations_per_second};
    const std::vector<Box>& own = blocks(position, rank);
    const std::size_t count = std::min(own.size(), 2 * kSamples);
    double seconds = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const Load load = measure(plan_->phases[position], symbols_,
                                intersection(own[(2 * at + 1) * own.size() / (2 * count)], span));
      seconds += static_cast<double>(own.size()) / static_cast<double>(count) *
                 std::max(std::inner_product(slowness.begin(), slowness.end(),
                                             load.seconds_by_pace.begin(), 0.0),
                          fits_cache ? 0 : load.bytes / machine_->memory_bytes_per_second);
    }
    return seconds;
  }

  /// Ranks wait for each other in each run or step, so equal totals are not enough.
  [[nodiscard]] std::vector<Box> spans_of(int position) const {
    const Phase& phase = plan_->phases[position];
    const bool repeats = std::ranges::any_of(phase.times, &Piece::dimensions);
    const bool in_rounds = phase.stepped && blocks(position, 0).size() > 1;
    if ((!folding_->is_uneven() && folding_->shape().cyclic == 0) || in_rounds ||
        (!repeats && !phase.stepped))
      return {Box{}};
    const int side = repeats ? phase.axes() : phase.stepped.value_or(0);
    std::vector<Box> spans(kSpans);
    for (long at = 0; at < kSpans; ++at)
      spans[at].sides[side] = even_part(folding_->load(position).range.sides[side], at, kSpans);
    return spans;
  }

  double compute_seconds(int position, bool fits_cache) {
    const Phase& phase = plan_->phases[position];
    double slowest = 0;
    for (const Box& span : spans_of(position)) {
      double most = 0;
      for (const int rank : samples_)
        most = std::max(most, work_seconds(position, rank, span, fits_cache));
      slowest += most;
    }
    // The ranks that have the same blocks of a modular phase take turns at them.
    if (!phase.turns.empty())
      for (const Placement::Rule& rule : folding_->placement(position).rules)
        slowest /= static_cast<double>(rule.copies);
    const double runs = runs_of(position) *
                        static_cast<double>(std::max<std::size_t>(1, blocks(position, 0).size()));
    if (phase.kind == Phase::Kind::Serial) return slowest + runs * kPhaseSeconds;
    const double threads = std::clamp(useful_threads(position), 1.0, static_cast<double>(threads_));
    const double crowding = std::max(1.0, machine_->crowding * ranks_ / machine_->ranks);
    return crowding * std::min(slowest, slowest / threads + runs * machine_->fork_seconds) +
           runs * kPhaseSeconds;
  }

  /// Threads share a parallel block by points, and a pipeline's by the tiles of a wavefront.
  double useful_threads(int position) {
    const Phase& phase = plan_->phases[position];
    const std::vector<Box>& own = blocks(position, ranks_ / 2);
    const Box extent =
        bounding_box(phase.extent, symbols_, own.empty() ? kNoBox : own[own.size() / 2]);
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
    for (const int rank : list.empty() ? std::vector<int>{} : samples_) {
      const Sample sample = sample_outgoing(*folding_, phase, list, symbols_, rank, step, kSamples);
      if (sample.deliveries.empty()) continue;
      Tally tally;
      for (const Delivery& delivery :
           std::next(sample.deliveries.begin(), std::ssize(sample.deliveries) / 2)->second) {
        delivery.aim(symbols_);
        tally.add(*delivery.elements, symbols_);
      }
      slowest = std::max(slowest, sample.partners * transfer_seconds(tally.bytes(*plan_)));
    }
    return slowest;
  }

  /// Messages, and the time until the last rank can start.
  double pipeline_seconds(int position, double compute) {
    const Phase& phase = plan_->phases[position];
    const Box extent = bounding_box(phase.extent, symbols_);
    const long steps = folding_->pipeline_steps(position, extent, threads_);
    if (steps == 0) return 0;
    const int axis = phase.stepped.value_or(0);
    Box step;
    step.sides[axis] = even_part(extent.sides[axis], steps / 2, steps);
    const Grid grid = folding_->grid();
    const auto rounds = static_cast<double>(std::max<std::size_t>(1, blocks(position, 0).size()));
    const auto count = static_cast<double>(steps);
    return runs_of(position) * count *
               (message_seconds(position, phase.streams, step) + rounds * machine_->fork_seconds) +
           compute * (grid.rows + grid.columns + grid.layers - kGridDimensions) / (count * rounds);
  }

  double turning_seconds(int position) {
    const Phase& phase = plan_->phases[position];
    const Turning& turning = folding_->turning(position);
    const Grid grid = folding_->grid();
    const auto steps = static_cast<double>(turning.steps());
    symbols_.set_block(Symbols::kBlock, turning.block(0, 0));
    double seconds = steps * machine_->fork_seconds;
    double held = 0;
    for (std::size_t at = 0; at < phase.operands.size(); ++at) {
      Tally tally;
      for (const Elements& elements : phase.pieces)
        if (elements.array == phase.operands[at].array) tally.add(elements, symbols_);
      const double bytes = tally.bytes(*plan_);
      const Route& route = turning.turn().routes[at];
      const auto delay = static_cast<double>(turning.delay(route));
      // Collectives go along a tree.
      double hops = delay == steps ? 0 : steps - (phase.operands[at].is_result ? 0 : delay);
      if (route.kind == Route::Kind::Reduce) hops = std::ceil(std::log2(grid.layers));
      if (route.kind == Route::Kind::Broadcast)
        hops = steps *
               (std::ceil(std::log2(grid.side(route.dimension()))) + (grid.layers > 1 ? 1 : 0));
      if (hops == 0) continue;
      // A buffer's pages are new when it is first filled.
      const double buffers = bytes * (route.kind == Route::Kind::Shift ? 2 : 1);
      seconds += hops * transfer_seconds(bytes) + buffers / machine_->border_bytes_per_second;
      held += buffers;
    }
    piece_bytes_ = std::max(piece_bytes_, held);
    return seconds;
  }

  const Plan* plan_;
  const Machine* machine_;
  Symbols symbols_;
  const Folding* folding_;
  int ranks_;
  int threads_;
  std::vector<int> samples_;
  /// By phase and sample rank.
  std::map<std::pair<int, int>, std::vector<Box>> blocks_;
  double piece_bytes_ = 0;
};

/// The workers share the tasks, in whole rounds, and all data passes through rank 0.
Estimate estimate_farm(const Folding& folding, const Symbols& sizes, Machine machine) {
  const int workers = folding.grid().size() - 1;
  const auto tasks = static_cast<double>(Tasks(folding.plan(), sizes, workers).count());
  const double share = tasks == 0 ? 1 : std::ceil(tasks / workers) / tasks;
  machine.threads_alone = machine.threads;
  machine.temporary_bytes /= share;
  const Folding whole(folding.plan(), sizes, {});
  const double work = Estimator(whole, sizes, machine).run().compute_seconds * share *
                      std::max(1.0, machine.crowding * workers / machine.ranks);
  const Traffic traffic = count_traffic(folding, sizes, machine.threads, 0);
  const double serving = (traffic.messages + 2 * tasks) * machine.message_seconds +
                         traffic.bytes / machine.network_bytes_per_second;
  return {work, std::max(serving * share, serving - work), machine.wake_seconds};
}

}  // namespace

std::vector<int> sample_ranks(Grid grid) {
  std::vector<int> ranks{0, grid.size() / 2, grid.size() - 1};
  ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
  return ranks;
}

Estimate estimate(const Folding& folding, const Symbols& sizes, const Machine& machine) {
  return folding.plan().is_farm && folding.grid().size() > 1
             ? estimate_farm(folding, sizes, machine)
             : Estimator(folding, sizes, machine).run();
}

}  // namespace toroid::cost
