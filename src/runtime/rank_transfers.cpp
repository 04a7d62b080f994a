#include "runtime/rank.h"

namespace toroid::runtime {
namespace {

using plan::Box;
using plan::Elements;
using plan::Symbols;

/// Rank 0 serves this many ranks at once, which bounds its buffers.
constexpr int kBorderBatch = 8;

/// The elements of several arrays that go into one message.
class Parcel {
 public:
  Parcel(const plan::Plan& plan, const std::vector<Storage>& storage)
      : plan_(&plan), storage_(&storage) {}

  void add(const Elements& elements, const Symbols& symbols) {
    selections_
        .try_emplace(elements.array, (*storage_)[elements.array], plan_->arrays[elements.array])
        .first->second.add(elements.piece, symbols);
  }

  std::vector<Segment> segments() {
    std::vector<Segment> all;
    for (auto& [array, selection] : selections_) selection.append_to(all);
    return all;
  }

 private:
  const plan::Plan* plan_;
  const std::vector<Storage>* storage_;
  std::map<int, Selection> selections_;
};

}  // namespace

std::vector<Segment> Rank::border_segments(Kind kind, int rank) {
  Parcel parcel(*call_->plan, *storage_);
  for (int phase = 0; phase < std::ssize(call_->plan->phases); ++phase) {
    const Box block = call_->folding->block(phase, rank);
    if (block.empty) continue;
    symbols_.set_block(Symbols::kBlock, block);
    for (const Elements& elements : phase_at(phase).*kind) parcel.add(elements, symbols_);
  }
  return parcel.segments();
}

/// Rank 0 works in place, so it has nothing to send to itself.
void Rank::move_border(Kind kind, Purpose purpose) {
  const auto move =
      (purpose == Purpose::Entry) == (rank_ == 0) ? &Courier::send : &Courier::receive;
  if (rank_ != 0) (courier_.*move)(0, purpose, border_segments(kind, rank_));
  for (int other = 1; rank_ == 0 && other < call_->folding->grid().size(); ++other) {
    (courier_.*move)(other, purpose, border_segments(kind, other));
    if (other % kBorderBatch == 0) courier_.finish();
  }
  courier_.finish();
}

/// Both ends of a transfer work out its elements for themselves, so no counts are exchanged.
void Rank::start_transfers(int phase, Kind kind, Purpose purpose, bool is_sender) {
  const plan::Folding& folding = *call_->folding;
  const std::vector<Elements>& list = phase_at(phase).*kind;
  const Box step = purpose == Purpose::Stream ? step_box_ : Box{};
  for (const int partner : find_partners(folding, phase, list, symbols_, rank_, is_sender, step)) {
    const plan::Patch from = folding.patch_of(is_sender ? rank_ : partner);
    const plan::Patch to = folding.patch_of(is_sender ? partner : rank_);
    Parcel parcel(*call_->plan, *storage_);
    for (const Elements& elements : list)
      if (aim(symbols_, folding, phase, elements, from, to, step)) parcel.add(elements, symbols_);
    (courier_.*(is_sender ? &Courier::send : &Courier::receive))(partner, purpose,
                                                                 parcel.segments());
  }
}

void Rank::exchange(int phase) {
  if (is_alone()) return;
  for (const bool is_sender : {false, true})
    start_transfers(phase, &plan::Phase::sends, Purpose::Exchange, is_sender);
  courier_.finish();
}

Storage Rank::allocate_piece(int phase, int array, long step) {
  symbols_.set_block(Symbols::kBlock, step_block(phase, rank_, step));
  Storage piece =
      allocate(call_->plan->arrays[array], bounding_box(phase_at(phase).pieces, array, symbols_));
  courier_.hold(static_cast<long>(piece.bytes));
  return piece;
}

/// The memory in `storage` of the piece that `rank` uses in `step`.
std::vector<Segment> Rank::piece_segments(int phase, int array, const Storage& storage, int rank,
                                          long step) {
  symbols_.set_block(Symbols::kBlock, step_block(phase, rank, step));
  Selection selection(storage, call_->plan->arrays[array]);
  for (const Elements& elements : phase_at(phase).pieces)
    if (elements.array == array) selection.add(elements.piece, symbols_);
  std::vector<Segment> segments;
  selection.append_to(segments);
  return segments;
}

/// The virtual torus is longer than the grid, so each rank starts with several pieces.
void Rank::deal(int phase, const plan::Move& move) {
  const plan::Grid grid = call_->folding->grid();
  const Storage& whole = (*storage_)[call_->plan->arrays[move.array].piece_of.value_or(0)];
  for (long step = 0; step < steps_ / grid.side(move.along); ++step) {
    const Storage& piece =
        pieces_[move.array].emplace_back(allocate_piece(phase, move.array, step));
    std::vector<Segment> own = piece_segments(phase, move.array, piece, rank_, step);
    if (rank_ != 0) {
      courier_.receive(0, Purpose::Entry, std::move(own));
      continue;
    }
    for (int other = 1; other < grid.size(); ++other) {
      courier_.send(other, Purpose::Entry, piece_segments(phase, move.array, whole, other, step));
      if (other % kBorderBatch == 0) courier_.finish();
    }
    copy_segments(own, piece_segments(phase, move.array, whole, 0, step));
  }
  courier_.finish();
}

void Rank::shift(int phase, int array, toroid_direction direction) {
  if (is_alone()) return;
  const int dimension = direction == TOROID_NORTH || direction == TOROID_SOUTH ? 0 : 1;
  // The neighbour needs this piece when this rank needs the one that comes in.
  const long later = step_ + steps_ / call_->folding->grid().side(dimension);
  if (later >= steps_) return;
  int source = 0;
  int target = 0;
  MPI_Cart_shift(call_->grid, dimension,
                 direction == TOROID_NORTH || direction == TOROID_WEST ? -1 : 1, &source, &target);
  std::deque<Storage>& pieces = pieces_[array];
  pieces.push_back(allocate_piece(phase, array, later));
  courier_.receive(source, Purpose::Shift,
                   piece_segments(phase, array, pieces.back(), rank_, later));
  courier_.send(target, Purpose::Shift, piece_segments(phase, array, pieces.front(), rank_, step_));
}

}  // namespace toroid::runtime
