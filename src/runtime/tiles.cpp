#include "runtime/tiles.h"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <atomic>

#include "plan/placement.h"
#include "runtime/environment.h"
#include "runtime/last_thread.h"
#include "runtime/waiting.h"

namespace toroid::runtime {
namespace {

using plan::Box;
using plan::Range;

/// More tiles than threads even out uneven work.
constexpr long kTilesPerThread = 8;
/// Cuts across rows in memory fall on whole vectors and cache lines.
constexpr long kContiguousGrain = 32;
/// The sides of a wavefront's tiles are multiples of this.
constexpr long kSmallestSide = 32;
/// A block is halved no further than this: smaller boxes would not repay their packing.
constexpr long kSmallestBox = 16;

long ceiling(long total, long part) { return (total + part - 1) / part; }

/// Tiles of one size along an axis.
struct Cut {
  Range range;
  long side = 1;

  [[nodiscard]] long count() const { return ceiling(range.size(), side); }
  [[nodiscard]] Range tile(long index) const {
    return {range.lo + index * side, std::min(range.hi, range.lo + (index + 1) * side - 1)};
  }
  [[nodiscard]] long index_of(long point) const { return (point - range.lo) / side; }
};

void run_tile(const TileJob& job, const Box& tile) {
  toroid_block block{};
  for (int axis = 0; axis < job.phase->axes(); ++axis) {
    block.lo[axis] = tile.sides[axis].lo;
    block.hi[axis] = tile.sides[axis].hi;
  }
  job.kernel(job.frame, &block);
}

/// Linux often starts or wakes a thread on the caller's core, and takes milliseconds to move it.
/// This moves it at once, to the `index`-th other core that it may use, and leaves it free to move
/// again.
void leave_core(int taken, int index) {
  cpu_set_t allowed{};
  if (sched_getcpu() != taken || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t target{};
  for (int core = 0; core < CPU_SETSIZE && index > 0; ++core)
    if (core != taken && CPU_ISSET(core, &allowed) && --index == 0) CPU_SET(core, &target);
  if (index == 0 && sched_setaffinity(0, sizeof target, &target) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

void join_team(int callers_core) {
  mark_helper_thread();
  leave_core(callers_core, omp_get_thread_num());
}

/// For the same reason a new thread waits behind its creator, which spins until it arrives. GNU's
/// OpenMP stops spinning when it has more threads than cores, so its first team has one to spare.
/// In LLVM's, that thread would go on spinning beside the others.
#ifdef KMP_VERSION_MAJOR
constexpr int kSpareThreads = 0;
#else
constexpr int kSpareThreads = 1;
#endif

void start_threads(int threads) {
  const int core = sched_getcpu();
#pragma omp parallel num_threads(threads + kSpareThreads)
  if (omp_get_thread_num() > 0) join_team(core);
}

/// Runs `work` once on each thread, with its number. The caller is thread 0.
template <typename Work>
void on_threads(int threads, const Work& work) {
  if (threads == 1) {
    work(0);
    return;
  }
  std::fenv_t environment{};
  std::fegetenv(&environment);
  Traces all;
  {
    const Undisturbed scope;
    [[maybe_unused]] static const bool has_started = (start_threads(threads), true);
    const int callers_core = sched_getcpu();
#pragma omp parallel num_threads(threads)
    {
      if (omp_get_thread_num() == 0)
        sched_yield();
      else
        join_team(callers_core);
      const Traces own = traces_of(environment, [&] { work(omp_get_thread_num()); });
#pragma omp critical(toroid_traces)
      all.add(own);
    }
  }
  all.leave();
}

std::array<Cut, TOROID_MAX_AXES> parallel_cuts(const TileJob& job) {
  const plan::Phase& phase = *job.phase;
  std::array<Cut, TOROID_MAX_AXES> cuts{Cut{{0, 0}}, Cut{{0, 0}}, Cut{{0, 0}}};
  std::array<long, TOROID_MAX_AXES> counts{1, 1, 1};
  // A third axis stays whole, and so does one that carries a reduction.
  const int axes = std::min(2, phase.axes());
  const auto size = [&](int axis) { return job.block.sides[axis].size(); };
  const auto grain = [&](int axis) {
    return phase.contiguous == axis && size(axis) >= job.threads * kContiguousGrain
               ? kContiguousGrain
               : 1;
  };
  for (int axis = 0; axis < axes; ++axis)
    if (phase.tile[axis] > 0 && phase.summed != axis)
      counts[axis] = ceiling(size(axis), phase.tile[axis]);

  const long wanted = job.threads == 1 ? 1 : job.threads * (phase.few_tiles ? 1 : kTilesPerThread);
  const auto total = [&] { return counts[0] * counts[1]; };
  if (phase.few_tiles && axes == 2 && phase.summed.value_or(axes) >= axes) {
    // Tiles pack least when they are square, so each prime factor of the threads cuts the longer
    // side.
    for (long left = job.threads, factor = 2; left > 1; ++factor)
      for (; left % factor == 0; left /= factor)
        if (total() % job.threads != 0)
          counts[2 * size(0) / counts[0] >= size(1) / counts[1] ? 0 : 1] *= factor;
  }
  for (const bool takes_contiguous : {false, true})
    for (int axis = 0; axis < axes; ++axis)
      if ((phase.contiguous == axis) == takes_contiguous && phase.summed != axis &&
          total() < (takes_contiguous ? job.threads : wanted))
        counts[axis] = std::min(size(axis), counts[axis] * ceiling(wanted, total()));

  for (int axis = 0; axis < phase.axes(); ++axis)
    cuts[axis] = {job.block.sides[axis],
                  ceiling(ceiling(size(axis), counts[axis]), grain(axis)) * grain(axis)};
  return cuts;
}

/// Each thread has its own share of the tiles, which is still in its cache from the last phase.
/// After that it helps with the other shares.
void run_parallel(const TileJob& job) {
  const std::array<Cut, TOROID_MAX_AXES> cuts = parallel_cuts(job);
  const long count = cuts[0].count() * cuts[1].count();
  const auto threads = static_cast<int>(std::min<long>(job.threads, count));
  struct alignas(64) Share {
    std::atomic<long> taken = 0;
  };
  std::vector<Share> shares(threads);
  on_threads(threads, [&](int thread) {
    for (int turn = 0; turn < threads; ++turn) {
      const int owner = (thread + turn) % threads;
      const Range share = plan::even_part({0, count - 1}, owner, threads);
      for (long index = 0; (index = share.lo + shares[owner].taken++) <= share.hi;) {
        Box tile = job.block;
        tile.sides[0] = cuts[0].tile(index / cuts[1].count());
        tile.sides[1] = cuts[1].tile(index % cuts[1].count());
        run_tile(job, tile);
        if (thread == 0 && job.poll) job.poll();
      }
    }
  });
}

/// Threads take rows of tiles in order, and each stays behind the row before it.
void run_wavefront(const TileJob& job, const Box& slab) {
  const int across = job.phase->axes() - 1;
  const int down = across - 1;
  const auto cut = [&](int axis) {
    const long balanced = job.threads == 1 ? slab.sides[axis].size()
                                           : ceiling(slab.sides[axis].size(), 4L * job.threads);
    return Cut{slab.sides[axis],
               std::min(job.phase->tile[axis], ceiling(balanced, kSmallestSide) * kSmallestSide)};
  };
  const Cut rows = cut(down);
  const Cut columns = cut(across);
  // The number of columns that are finished in a row and in all rows before it.
  std::vector<std::atomic<long>> finished(rows.count());
  std::atomic<long> next = 0;
  on_threads(static_cast<int>(std::min<long>(job.threads, rows.count())), [&](int thread) {
    for (long row = next++; row < rows.count(); row = next++) {
      const auto advance = [&](long column, const Box* tile) {
        while (row > 0 && finished[row - 1].load(std::memory_order_acquire) <= column) give_way();
        if (tile != nullptr) run_tile(job, *tile);
        finished[row].store(column + 1, std::memory_order_release);
        if (thread == 0 && job.poll) job.poll();
      };
      Box tile = slab;
      tile.sides[down] = rows.tile(row);
      if (const Box busy = plan::bounding_box(job.phase->extent, *job.symbols, tile); !busy.empty)
        for (long column = columns.index_of(busy.sides[across].lo);
             column <= columns.index_of(busy.sides[across].hi); ++column) {
          tile.sides[across] = columns.tile(column);
          advance(column, &tile);
        }
      advance(columns.count() - 1, nullptr);
    }
  });
}

void run_pipeline(const TileJob& job) {
  if (job.phase->axes() == 2) {
    run_wavefront(job, job.block);
    return;
  }
  const Cut slabs{job.block.sides[0], job.phase->tile[0]};
  for (long index = 0; index < slabs.count(); ++index) {
    Box slab = job.block;
    slab.sides[0] = slabs.tile(index);
    slab = plan::bounding_box(job.phase->extent, *job.symbols, slab);
    if (!slab.empty) run_wavefront(job, slab);
  }
}

}  // namespace

void run_tiles(const TileJob& job) {
  const plan::Phase& phase = *job.phase;
  bool is_one_tile = job.threads == 1 || phase.axes() == 0;
  for (int axis = 0; axis < phase.axes(); ++axis)
    is_one_tile =
        is_one_tile && (phase.tile[axis] == 0 || job.block.sides[axis].size() <= phase.tile[axis]);
  if (is_one_tile)
    run_tile(job, job.block);
  else if (phase.kind == plan::Phase::Kind::Pipeline)
    run_pipeline(job);
  else
    run_parallel(job);
}

}  // namespace toroid::runtime

int toroid_split(toroid_kernel* kernel, const toroid_frame* frame, const toroid_block* block,
                 int axes) {
  using toroid::runtime::kSmallestBox;
  int longest = axes - 1;
  const auto size = [&](int axis) { return block->hi[axis] - block->lo[axis] + 1; };
  for (int axis = axes - 2; axis >= 0; --axis)
    if (size(axis) > size(longest)) longest = axis;
  if (size(longest) <= kSmallestBox) return 0;
  const long half = toroid::runtime::ceiling(size(longest) / 2, kSmallestBox) * kSmallestBox;
  toroid_block part = *block;
  part.hi[longest] = block->lo[longest] + half - 1;
  kernel(frame, &part);
  part.lo[longest] = part.hi[longest] + 1;
  part.hi[longest] = block->hi[longest];
  kernel(frame, &part);
  return 1;
}
