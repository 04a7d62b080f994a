#include "cost/model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "cost/samples.h"
#include "cost/traffic.h"
#include "plan/tasks.h"

namespace toroid::cost {
namespace {

using namespace plan;

/// The cost of going through a phase once, apart from its work.
constexpr double kPhaseSeconds = 2e-7;
/// Uneven work is compared between ranks in this many spans of time.
constexpr long kSpans = 4;
/// The cost of finding out what one block has for another.
constexpr double kPairSeconds = 2e-7;
/// The cost of finding and sorting one box of a set that has many.
constexpr double kFragmentSeconds = 2e-7;
/// Of more blocks or senders than this, some stand for the others.
constexpr long kSomeBlocks = 16;
constexpr long kSomeSenders = 3;

/// The ranks that stand for all in an estimate.
std::vector<int> sample_ranks(Grid grid) {
  std::vector<int> ranks{0, grid.size() / 2, grid.size() - 1};
  ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
  return ranks;
}

class Estimator {
 public:
  Estimator(const Folding& folding, const Symbols& sizes, const Machine& machine)
      : plan_(&folding.plan()),
        machine_(&machine),
        symbols_(sizes),
        folding_(&folding),
        ranks_(folding.grid().size()),
        threads_(ranks_ == 1 ? machine.threads_alone : machine.threads),
        samples_(sample_ranks(folding.grid())) {}

  Estimate run() {
    Estimate total;
    const double held = held_bytes(ranks_ / 2, false);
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
    if (ranks_ > 1) total.entry_exit_seconds = machine_->wake_seconds + border_seconds();
    total.buffer_bytes = piece_bytes_;
    if (held_bytes(0, true) > machine_->temporary_bytes ||
        (ranks_ > 1 &&
         std::max(held, held_bytes(0, false)) + piece_bytes_ > machine_->memory_bytes))
      total.compute_seconds = std::numeric_limits<double>::infinity();
    return total;
  }

 private:
  const BlockSample& blocks(int phase, int rank) {
    const auto [entry, is_new] = blocks_.try_emplace({phase, rank});
    if (is_new) entry->second = sample_blocks(*folding_, phase, rank, kSomeBlocks);
    return entry->second;
  }

  /// A home sends whenever its phase runs.
  [[nodiscard]] double runs_of(int position) const {
    for (int phase = 0; phase < position; ++phase)
      if (std::ranges::count(plan_->phases[phase].operands, position, &Operand::home) > 0)
        return runs_of(phase);
    return folding_->load(position).runs;
  }

  /// One kind of set, over all phases, for one rank.
  Cargo cargo_of(std::vector<Elements> Phase::* kind, int rank, bool temporary_only) {
    Cargo cargo(*plan_, false);
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase)
      for (const Box& block : blocks(phase, rank).blocks) {
        symbols_.set_block(Symbols::kBlock, block);
        for (const Elements& elements : plan_->phases[phase].*kind)
          if (!temporary_only || plan_->arrays[elements.array].temporary)
            cargo.add(elements, symbols_, blocks(phase, rank).thinning);
      }
    return cargo;
  }

  double held_bytes(int rank, bool temporary_only) {
    return cargo_of(&Phase::holds, rank, temporary_only).bytes();
  }

  /// Rank 0 serves the others one after another.
  double border_seconds() {
    double seconds = 2 * (ranks_ - 1) * machine_->message_seconds;
    for (const auto& [rank, share] : pick_ranks(folding_->grid(), kSomeSenders))
      for (const auto kind : {&Phase::entry, &Phase::exit}) {
        if (rank == 0) continue;
        const Cargo cargo = cargo_of(kind, static_cast<int>(rank), false);
        seconds += share * (cargo.bytes() / machine_->border_bytes_per_second +
                            cargo.fragments() * kFragmentSeconds);
      }
    return seconds;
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
    const BlockSample& own = blocks(position, rank);
    double seconds = 0;
    for (const Box& block : own.blocks) {
      const Load load = measure(plan_->phases[position], symbols_, intersection(block, span));
      // Operations and memory traffic overlap, but only in part.
      seconds += product_of(own.thinning) *
                 std::hypot(std::inner_product(slowness.begin(), slowness.end(),
                                               load.seconds_by_pace.begin(), 0.0),
                            fits_cache ? 0 : load.bytes / machine_->memory_bytes_per_second);
    }
    return seconds;
  }

  /// Ranks wait for each other in each run or step, so equal totals are not enough.
  std::vector<Box> spans_of(int position) {
    const Phase& phase = plan_->phases[position];
    const bool repeats = std::ranges::any_of(phase.times, &Piece::dimensions);
    const bool in_rounds = phase.stepped && blocks(position, 0).count() > 1;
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
    const double runs = runs_of(position) * std::max(1.0, blocks(position, 0).count());
    if (phase.kind == Phase::Kind::Serial) return slowest + runs * kPhaseSeconds;
    const double threads = std::clamp(useful_threads(position), 1.0, static_cast<double>(threads_));
    const double crowding = std::max(1.0, machine_->crowding * ranks_ / machine_->ranks);
    return crowding * std::min(slowest, slowest / threads + runs * machine_->fork_seconds) +
           runs * kPhaseSeconds;
  }

  /// Threads share a parallel block by points, and a pipeline's by the tiles of a wavefront.
  double useful_threads(int position) {
    const Phase& phase = plan_->phases[position];
    const std::vector<Box>& own = blocks(position, ranks_ / 2).blocks;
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

  /// Of the rank that has most to send.
  double message_seconds(int phase, const std::vector<Elements>& list,
                         const std::optional<Box>& step) {
    struct Sender {
      double seconds = 0;
      double shared_seconds = 0;
      double listeners = 0;
    };
    std::map<int, Sender> senders;
    double received = 0;
    for (const Transfer& transfer :
         sample_transfers(*folding_, phase, list, symbols_, kSomeSenders, step)) {
      Sender& sender = senders[transfer.from];
      const double seconds = transfer.messages * (transfer_seconds(transfer.cargo.bytes()) +
                                                  (transfer.pairs - 1) * kPairSeconds +
                                                  transfer.cargo.fragments() * kFragmentSeconds);
      (transfer.is_shared ? sender.shared_seconds : sender.seconds) += seconds;
      sender.listeners += transfer.is_shared ? transfer.messages : 0;
      received += transfer.senders * seconds / ranks_;
    }
    // Collectives go along a tree, but each rank still has to take in its share.
    double slowest = received;
    for (const auto& [rank, sender] : senders)
      slowest = std::max(slowest, sender.seconds + sender.shared_seconds *
                                                       std::ceil(std::log2(1 + sender.listeners)) /
                                                       std::max(1.0, sender.listeners));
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
    const auto rounds = std::max(1.0, blocks(position, 0).count());
    const auto count = static_cast<double>(steps);
    const double overlapping = passes_only_pivots(phase) ? runs_of(position) : count;
    return runs_of(position) * count *
               (message_seconds(position, phase.streams, step) + rounds * machine_->fork_seconds) +
           compute * (grid.rows + grid.columns + grid.layers - kGridDimensions) /
               (overlapping * rounds);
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
      Cargo cargo(*plan_, false);
      for (const Elements& elements : phase.pieces)
        if (elements.array == phase.operands[at].array) cargo.add(elements, symbols_);
      const double bytes = cargo.bytes();
      const Route& route = turning.turn().routes[at];
      const auto delay = static_cast<double>(turning.delay(route));
      // Collectives go along a tree. The ranks of a line in the first layer feed all the others.
      const double lifts = route.kind == Route::Kind::Broadcast
                               ? std::ceil((grid.layers - 1.0) / grid.side(route.dimension()))
                               : 0;
      double hops = delay == steps ? 0 : steps - (phase.operands[at].is_result ? 0 : delay);
      if (route.kind == Route::Kind::Reduce) hops = std::ceil(std::log2(grid.layers));
      if (route.kind == Route::Kind::Broadcast)
        hops = steps * (std::ceil(std::log2(grid.side(route.dimension()))) + lifts);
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
  std::map<std::pair<int, int>, BlockSample> blocks_;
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

Estimate estimate(const Folding& folding, const Symbols& sizes, const Machine& machine) {
  return folding.plan().is_farm && folding.grid().size() > 1
             ? estimate_farm(folding, sizes, machine)
             : Estimator(folding, sizes, machine).run();
}

}  // namespace toroid::cost
