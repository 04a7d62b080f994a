#pragma once

#include <map>

#include "plan/folding.h"
#include "runtime/environment.h"
#include "runtime/messages.h"

namespace toroid::runtime {

/// One call of a region, as every rank of its grid sees it.
struct Call {
  const toroid_region* region = nullptr;
  int plan_index = 0;
  const plan::Plan* plan = nullptr;
  const plan::Folding* folding = nullptr;
  int threads = 1;
  /// Periodic, with the grid's shape. Null on a grid of one rank, which never calls MPI.
  MPI_Comm grid = MPI_COMM_NULL;
  /// Rank 0's, for a call that involves other ranks.
  std::fenv_t environment{};
  bool is_timed = false;
};

/// The state of one rank in a call, which the SPMD program drives through toroid/runtime.h.
/// The member functions are in rank.cpp and, for transfers, in rank_transfers.cpp.
class Rank {
 public:
  /// `storage` has the arguments: all of them in place on rank 0, and only the values elsewhere.
  Rank(const Call& call, int rank, const plan::Symbols& sizes, std::vector<Storage>& storage);

  /// Entry, the SPMD program, and exit.
  void run();

  void set_time(int level, long counter) { symbols_[plan::Symbols::kTime + level] = counter; }
  void compute(int phase);
  void exchange(int phase);
  long begin_steps(int phase);
  void begin_step(int phase, long step);
  void shift(int phase, int array, toroid_direction direction);
  void end_step(int phase);

  [[nodiscard]] const Counters& counters() const { return counters_; }
  /// Of a call that involves other ranks. Otherwise the thread keeps its own.
  [[nodiscard]] const Traces& traces() const { return traces_; }

 private:
  using Kind = std::vector<plan::Elements> plan::Phase::*;

  [[nodiscard]] bool is_alone() const { return call_->folding->grid().size() == 1; }
  [[nodiscard]] const plan::Phase& phase_at(int phase) const { return call_->plan->phases[phase]; }
  [[nodiscard]] int threads_for(int phase, const plan::Box& block) const;
  [[nodiscard]] plan::Box step_block(int phase, int rank, long step) const;
  void allocate_footprints();

  void move_border(Kind kind, Purpose purpose);
  std::vector<Segment> border_segments(Kind kind, int rank);
  void start_transfers(int phase, Kind kind, Purpose purpose, bool is_sender);
  void deal(int phase, const plan::Move& move);
  Storage allocate_piece(int phase, int array, long step);
  std::vector<Segment> piece_segments(int phase, int array, const Storage& storage, int rank,
                                      long step);

  const Call* call_;
  int rank_;
  plan::Symbols symbols_;
  std::vector<Storage>* storage_;
  std::vector<toroid_view> views_;
  Counters counters_;
  Traces traces_;
  Courier courier_;

  /// Of the pipeline or rotation under way.
  plan::Box extent_;
  plan::Box step_box_;
  long step_ = 0;
  long steps_ = 0;
  /// For each array that rotates, the pieces at hand, in the order of their steps.
  std::map<int, std::deque<Storage>> pieces_;
};

}  // namespace toroid::runtime

/// The C interface's name for it.
struct toroid_rank : toroid::runtime::Rank {
  using Rank::Rank;
};
