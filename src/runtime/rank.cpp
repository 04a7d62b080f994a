#include "runtime/rank.h"

#include <algorithm>

#include "runtime/tiles.h"

namespace toroid::runtime {

using plan::Box;
using plan::Symbols;

Rank::Rank(const Call& call, int rank, const Symbols& sizes, std::vector<Storage>& storage)
    : call_(&call),
      rank_(rank),
      symbols_(sizes),
      storage_(&storage),
      courier_(call.grid, counters_) {}

void Rank::run() {
  allocate_footprints();
  if (!is_alone()) move_border(&plan::Phase::entry, Purpose::Entry);
  call_->region->programs[call_->plan_index](static_cast<toroid_rank*>(this), &symbols_[0]);
  if (!is_alone()) move_border(&plan::Phase::exit, Purpose::Exit);
}

void Rank::allocate_footprints() {
  const std::vector<plan::Array>& arrays = call_->plan->arrays;
  storage_->resize(arrays.size());
  views_.reserve(arrays.size());
  for (int position = 0; position < std::ssize(arrays); ++position) {
    const plan::Array& array = arrays[position];
    Storage& own = (*storage_)[position];
    if (array.temporary || (rank_ != 0 && !array.is_value())) {
      Box box = plan::kNoBox;
      for (int phase = 0; phase < std::ssize(call_->plan->phases); ++phase) {
        const Box block = call_->folding->block(phase, rank_);
        symbols_.set_block(Symbols::kBlock, block);
        if (!block.empty) box = hull(box, bounding_box(phase_at(phase).holds, position, symbols_));
      }
      own = allocate(array, box);
      courier_.hold(static_cast<long>(own.bytes));
    }
    // A rank on its own reads the whole array in place of its pieces.
    views_.push_back((*storage_)[array.piece_of.value_or(position)].view);
  }
}

int Rank::threads_for(int phase, const Box& block) const {
  const long needed = call_->folding->load(phase).points_per_thread;
  long points = 1;
  for (int axis = 0; axis < phase_at(phase).axes(); ++axis)
    if (__builtin_mul_overflow(points, block.sides[axis].size(), &points)) return call_->threads;
  return static_cast<int>(std::clamp<long>(points / needed, 1, call_->threads));
}

void Rank::compute(int phase) {
  const plan::Phase& own = phase_at(phase);
  Box within = call_->folding->block(phase, rank_);
  if (own.stepped) within.sides[*own.stepped] = step_box_.sides[*own.stepped];
  const Box block = bounding_box(own.extent, symbols_, within);
  if (block.empty) return;

  const toroid_frame frame{&symbols_[0], &symbols_[Symbols::kTime], views_.data()};
  TileJob job{&own,  call_->region->kernels[own.kernel], &frame, &symbols_,
              block, threads_for(phase, block),          {}};
  const long start = call_->is_timed ? now_nanoseconds() : 0;
  if (is_alone()) {
    run_tiles(job);
  } else {
    if (own.stepped)
      job.poll = [this] {
        const Undisturbed scope;
        courier_.poll();
      };
    traces_.add(traces_of(call_->environment, [&] { run_tiles(job); }));
  }
  if (call_->is_timed) counters_.compute_nanoseconds += now_nanoseconds() - start;
}

Box Rank::step_block(int phase, int rank, long step) const {
  Box block = call_->folding->block(phase, rank);
  block.sides[phase_at(phase).stepped.value_or(0)] =
      call_->folding->step_range(phase, extent_, rank, step, steps_);
  return block;
}

long Rank::begin_steps(int phase) {
  extent_ = bounding_box(phase_at(phase).extent, symbols_);
  steps_ = call_->folding->steps(phase, extent_, call_->threads);
  if (steps_ > 0 && !is_alone())
    for (const plan::Move& move : phase_at(phase).moves) deal(phase, move);
  return steps_;
}

void Rank::begin_step(int phase, long step) {
  const int axis = phase_at(phase).stepped.value_or(0);
  step_ = step;
  step_box_ = {};
  step_box_.sides[axis] = step_block(phase, rank_, step).sides[axis];
  for (const auto& [array, pieces] : pieces_) views_[array] = pieces.front().view;
  if (is_alone() || phase_at(phase).kind != plan::Phase::Kind::Pipeline) return;
  start_transfers(phase, &plan::Phase::streams, Purpose::Stream, false);
  courier_.finish_receives();
}

void Rank::end_step(int phase) {
  if (is_alone()) return;
  const bool is_last = step_ + 1 == steps_;
  // A pipeline's sends may stay under way: no rank overwrites a value that a later rank reads.
  if (phase_at(phase).kind == plan::Phase::Kind::Pipeline)
    start_transfers(phase, &plan::Phase::streams, Purpose::Stream, true);
  if (is_last || !pieces_.empty()) courier_.finish();
  for (auto& [array, pieces] : pieces_) {
    courier_.hold(-static_cast<long>(pieces.front().bytes));
    pieces.pop_front();
  }
  if (is_last) pieces_.clear();
}

}  // namespace toroid::runtime

void toroid_set_time(toroid_rank* rank, int level, long counter) { rank->set_time(level, counter); }
void toroid_compute(toroid_rank* rank, int phase) { rank->compute(phase); }
void toroid_exchange(toroid_rank* rank, int phase) { rank->exchange(phase); }
long toroid_begin_steps(toroid_rank* rank, int phase) { return rank->begin_steps(phase); }
void toroid_begin_step(toroid_rank* rank, int phase, long step) { rank->begin_step(phase, step); }
void toroid_shift(toroid_rank* rank, int phase, int array, toroid_direction direction) {
  rank->shift(phase, array, direction);
}
void toroid_end_step(toroid_rank* rank, int phase) { rank->end_step(phase); }
