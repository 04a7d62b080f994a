#include "runtime/tiles.h"

#include <algorithm>
#include <atomic>
#include <span>

#include "plan/placement.h"
#include "runtime/team.h"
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

/// A pipeline's last two axes in tiles, for some values of the axis before them.
struct Slab {
  Box box;
  Cut rows;
  Cut columns;
  /// For each row, the number of columns that are finished in it and in all rows before it.
  std::vector<std::atomic<long>> finished;

  void await(long row, long column) const {
    while (finished[row].load(std::memory_order_acquire) <= column) give_way();
  }
};

/// Each thread starts a tile behind the one before it, which enough tiles make up for.
Slab cut_slab(const TileJob& job, const Box& box) {
  const int across = job.phase->axes() - 1;
  const auto cut = [&](int axis, long count) {
    const long side = ceiling(box.sides[axis].size(), job.threads == 1 ? 1 : count);
    return Cut{box.sides[axis],
               std::min(job.phase->tile[axis], ceiling(side, kSmallestSide) * kSmallestSide)};
  };
  const long threads = job.threads;
  const Cut rows = cut(across - 1, 4 * threads);
  return {box, rows,
          cut(across, std::clamp(16 * threads * threads / rows.count(), 2 * threads, 4 * threads)),
          std::vector<std::atomic<long>>(rows.count())};
}

/// A row needs the rows of the slab before it up to its own end. The last row waits for all of
/// them, so that this holds for each earlier slab too.
void await_earlier(const Slab& earlier, const Slab& slab, long row) {
  const long last = earlier.rows.count() - 1;
  const long needed =
      row + 1 == slab.rows.count() ? last : earlier.rows.index_of(slab.rows.tile(row).hi);
  earlier.await(std::clamp(needed, 0L, last), earlier.columns.count() - 1);
}

void run_row(const TileJob& job, Slab& slab, long row, bool polls) {
  const int across = job.phase->axes() - 1;
  const auto advance = [&](long column, const Box* tile) {
    if (row > 0) slab.await(row - 1, column);
    if (tile != nullptr) run_tile(job, *tile);
    slab.finished[row].store(column + 1, std::memory_order_release);
    if (polls) job.poll();
  };
  Box tile = slab.box;
  tile.sides[across - 1] = slab.rows.tile(row);
  if (const Box busy = plan::bounding_box(job.phase->extent, *job.symbols, tile); !busy.empty)
    for (long column = slab.columns.index_of(busy.sides[across].lo);
         column <= slab.columns.index_of(busy.sides[across].hi); ++column) {
      tile.sides[across] = slab.columns.tile(column);
      advance(column, &tile);
    }
  advance(slab.columns.count() - 1, nullptr);
}

/// Threads take rows of tiles in order, slab after slab, and each stays behind the row before it.
void run_wavefront(const TileJob& job, std::span<Slab> slabs) {
  long rows = 0;
  for (const Slab& slab : slabs) rows = std::max(rows, slab.rows.count());
  std::atomic<long> next = 0;
  on_threads(static_cast<int>(std::min<long>(job.threads, rows)), [&](int thread) {
    long row = next++;
    long passed = 0;
    for (std::size_t at = 0; at < slabs.size(); passed += slabs[at++].rows.count())
      for (; row - passed < slabs[at].rows.count(); row = next++) {
        if (at > 0) await_earlier(slabs[at - 1], slabs[at], row - passed);
        run_row(job, slabs[at], row - passed, thread == 0 && job.poll);
      }
  });
}

void run_pipeline(const TileJob& job) {
  constexpr std::size_t kSlabsAtOnce = 64;
  const Range first = job.block.sides[0];
  const Cut cut{first, job.phase->axes() == 2 ? first.size() : job.phase->tile[0]};
  std::vector<Slab> slabs;
  for (long index = 0; index < cut.count(); ++index) {
    Box box = job.block;
    box.sides[0] = cut.tile(index);
    box = plan::bounding_box(job.phase->extent, *job.symbols, box);
    if (!box.empty) slabs.push_back(cut_slab(job, box));
    if (slabs.size() == kSlabsAtOnce || (!slabs.empty() && index + 1 == cut.count())) {
      run_wavefront(job, slabs);
      slabs.clear();
    }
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
