#pragma once

#include <deque>

#include "runtime/collectives.h"
#include "runtime/home.h"

namespace toroid::runtime {

/// Moves the pieces of a modular phase's operands, for one run of it on several ranks. A piece at
/// its home is used where it lies, in the rank's storage for the whole array.
class Carrier {
 public:
  /// `views` are the kernels', and follow the pieces at hand.
  Carrier(Workspace& workspace, int phase, const Home& home, std::vector<toroid_view>& views);

  [[nodiscard]] long steps() const { return turning_->steps(); }

  /// Returns the box to compute.
  plan::Box begin_step(long step);
  void end_step();
  /// Lets MPI move the broadcasts that are under way.
  void poll();

  /// As in toroid/runtime.h.
  void shift(int array, toroid_direction direction);
  void broadcast(int array);
  void begin_partial(int array, const void* neutral);
  void reduce(int array, toroid_total* total);

 private:
  /// Nothing for a piece at its home.
  using Piece = std::optional<Storage>;

  struct Load {
    const plan::Operand* operand;
    const plan::Route* route;
    /// At hand, in the order of their steps.
    std::deque<Piece> pieces;
    Broadcasts arriving;
  };

  /// The elements of a piece that start on one rank.
  using Parts = std::map<int, Selection>;

  Load& load_of(int array);
  [[nodiscard]] Storage& whole_of(const Load& load) const;
  [[nodiscard]] plan::Box piece_block(const Load& load, int rank, long step) const;
  Piece allocate_piece(const Load& load, long step);
  void release(Piece& piece);
  void release_home(const Load& load);
  void select(Selection& selection, const Load& load, const plan::Box& block);
  std::vector<Segment> segments_in(const Piece& piece, const Load& load, Selection& selection);
  std::vector<Segment> piece_segments(const Piece& piece, const Load& load, long step);
  Parts parts_by_owner(const Load& load, int rank, long step);
  void fetch(Load& load, long step);
  void show(const Load& load);

  Workspace* workspace_;
  const plan::Phase* phase_;
  const plan::Turning* turning_;
  const Home* home_;
  std::vector<toroid_view>* views_;
  plan::Position position_;
  std::deque<Load> loads_;
  long step_ = 0;
};

}  // namespace toroid::runtime
