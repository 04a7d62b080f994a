#include "runtime/rank.h"

#include <algorithm>

#include "runtime/farm.h"
#include "runtime/interior.h"
#include "runtime/tiles.h"

namespace toroid::runtime {
namespace {

using plan::Box;

/// A block is split into interior and rim only if it is worth this many threads.
constexpr long kOverlapThreads = 8;

/// The threads that `block` has enough work for, up to `most`.
long useful_threads(const Workspace& workspace, int phase, const Box& block, long most) {
  long points = 1;
  for (int axis = 0; axis < workspace.phase(phase).axes(); ++axis)
    if (__builtin_mul_overflow(points, block.sides[axis].size(), &points)) return most;
  return std::clamp<long>(points / workspace.folding().load(phase).points_per_thread, 1, most);
}

}  // namespace

void Rank::show_storage() {
  const std::vector<plan::Array>& arrays = workspace_.plan().arrays;
  views_.resize(arrays.size());
  for (int array = 0; array < std::ssize(arrays); ++array)
    views_[array] = (*workspace_.storage)[arrays[array].piece_of.value_or(array)].view;
}

void Rank::run() {
  if (workspace_.plan().is_farm && !workspace_.is_alone()) {
    run_farm(workspace_, [&](const plan::Task& task) {
      show_storage();
      compute_block(task.phase, bounding_box(workspace_.phase(task.phase).extent,
                                             workspace_.symbols, task.block));
    });
    return;
  }
  const std::vector<plan::Array>& arrays = workspace_.plan().arrays;
  for (int array = 0; array < std::ssize(arrays); ++array)
    if (arrays[array].temporary) allocate_footprint(workspace_, array);
  home_->enter(workspace_);
  show_storage();

  const Call& call = *workspace_.call;
  if (workspace_.rank < workspace_.folding().grid().size())
    call.region->programs[call.plan_index](static_cast<toroid_rank*>(this), &workspace_.symbols[0]);
  exchanger_.finish();
  home_->leave(workspace_);
}

void Rank::compute_block(int phase, const Box& block) {
  if (block.empty) return;
  const Call& call = *workspace_.call;
  const plan::Phase& own = workspace_.phase(phase);
  const plan::Symbols& symbols = workspace_.symbols;
  const toroid_frame frame{&symbols[0], &symbols[plan::Symbols::kTime], views_.data()};
  // Even a small phase, such as one that fills a column, may have all the page faults of an array.
  const bool may_fault = call.has_new_pages && begun_phases_.insert(phase).second;
  const int threads =
      may_fault ? call.threads
                : static_cast<int>(useful_threads(workspace_, phase, block, call.threads));
  TileJob job{&own, call.region->kernels[own.kernel], &frame, &symbols, block, threads, {}};
  const long start = call.is_timed ? now_nanoseconds() : 0;
  if (call.network == nullptr) {
    run_tiles(job);
  } else {
    job.poll = [this] {
      const Undisturbed scope;
      exchanger_.poll();
      if (carrier_) carrier_->poll();
    };
    traces_.add(traces_of(call.environment, [&] { run_tiles(job); }));
  }
  if (call.is_timed) workspace_.counters.compute_nanoseconds += now_nanoseconds() - start;
}

void Rank::compute_around_exchange(int phase, const Box& block, Interior& known) {
  const plan::Phase& own = workspace_.phase(phase);
  if (known.block != block || known.sections != exchanger_.under_way()) {
    const Box interior = find_interior(own, workspace_.symbols, block, exchanger_.under_way());
    known = {exchanger_.under_way(), block, interior, rim_of(block, interior, own.axes())};
  }
  compute_block(phase, known.interior);
  for (const Box& part : known.rim) {
    exchanger_.finish();
    compute_block(phase, part);
  }
}

Rank::Share& Rank::share_of(int phase) {
  const auto [entry, is_new] = shares_.try_emplace(phase);
  Share& share = entry->second;
  const plan::Set& extent = workspace_.phase(phase).extent;
  if (is_new) share.blocks = workspace_.folding().blocks(phase, workspace_.rank);
  if (share.is_steady) return share;
  share.busy_parts.clear();
  for (const Box& block : share.blocks)
    share.busy_parts.push_back(bounding_box(extent, workspace_.symbols, block));
  // A phase runs only at times when it has instances, so a single piece's conditions always hold.
  share.is_steady = extent.size() == 1 &&
                    !is_bounded_by(extent.front(), plan::Symbols::kTime, plan::Symbols::kBlock);
  return share;
}

void Rank::compute(int phase) {
  const plan::Phase& own = workspace_.phase(phase);
  if (const bool has_steps = own.stepped || !own.turns.empty();
      has_steps || workspace_.is_alone()) {
    compute_block(phase,
                  bounding_box(own.extent, workspace_.symbols, has_steps ? step_box_ : Box{}));
    return;
  }
  Share& share = share_of(phase);
  for (const Box& block : share.busy_parts) {
    if (block.empty) continue;
    if (!exchanger_.under_way().empty() && own.kind == plan::Phase::Kind::Parallel &&
        share.blocks.size() == 1 &&
        useful_threads(workspace_, phase, block, kOverlapThreads) == kOverlapThreads) {
      compute_around_exchange(phase, block, share.interior);
    } else {
      exchanger_.finish();
      compute_block(phase, block);
    }
  }
}

void Rank::exchange(int phase) {
  if (!workspace_.is_alone()) exchanger_.start(phase);
}

long Rank::begin_steps(int phase) {
  exchanger_.finish();
  pipeline_.reset();
  carrier_.reset();
  if (workspace_.phase(phase).stepped) return pipeline_.emplace(workspace_, phase).steps();
  return workspace_.is_alone() ? 1 : carrier_.emplace(workspace_, phase, *home_, views_).steps();
}

void Rank::begin_step(long step) {
  step_box_ = {};
  if (pipeline_) step_box_ = pipeline_->begin_step(step);
  if (carrier_) step_box_ = carrier_->begin_step(step);
}

void Rank::end_step() {
  if (pipeline_) pipeline_->end_step();
  if (carrier_) carrier_->end_step();
}

}  // namespace toroid::runtime

void toroid_set_time(toroid_rank* rank, int level, long counter) { rank->set_time(level, counter); }
void toroid_compute(toroid_rank* rank, int phase) { rank->compute(phase); }
void toroid_exchange(toroid_rank* rank, int phase) { rank->exchange(phase); }
long toroid_begin_steps(toroid_rank* rank, int phase) { return rank->begin_steps(phase); }
void toroid_begin_step(toroid_rank* rank, long step) { rank->begin_step(step); }
void toroid_end_step(toroid_rank* rank) { rank->end_step(); }

void toroid_shift(toroid_rank* rank, int array, toroid_direction direction) {
  if (auto* carrier = rank->carrier()) carrier->shift(array, direction);
}

void toroid_broadcast(toroid_rank* rank, int array) {
  if (auto* carrier = rank->carrier()) carrier->broadcast(array);
}

void toroid_begin_partial(toroid_rank* rank, int array, const void* neutral) {
  if (auto* carrier = rank->carrier()) carrier->begin_partial(array, neutral);
}

void toroid_reduce(toroid_rank* rank, int array, toroid_total* total) {
  if (auto* carrier = rank->carrier()) carrier->reduce(array, total);
}
