#include "runtime/carrier.h"

#include <algorithm>
#include <cstring>

namespace toroid::runtime {

using plan::Box;
using plan::Route;

Carrier::Carrier(Workspace& workspace, int phase, const Home& home, std::vector<toroid_view>& views)
    : workspace_(&workspace),
      phase_(&workspace.phase(phase)),
      turning_(&workspace.folding().turning(phase)),
      home_(&home),
      views_(&views),
      position_(turning_->seating().position_of(workspace.rank)) {
  for (std::size_t at = 0; at < phase_->operands.size(); ++at) {
    const Route& route = turning_->turn().routes[at];
    loads_.push_back({&phase_->operands[at], &route, {}, Broadcasts(workspace.counters)});
    if (route.kind != Route::Kind::Broadcast)
      loads_.back().pieces.resize(route.kind == Route::Kind::Shift ? turning_->delay(route) : 1);
  }
}

Carrier::Load& Carrier::load_of(int array) {
  return *std::ranges::find(loads_, array, [](const Load& load) { return load.operand->array; });
}

Storage& Carrier::whole_of(const Load& load) const {
  return (
      *workspace_->storage)[workspace_->plan().arrays[load.operand->array].piece_of.value_or(0)];
}

Box Carrier::piece_block(const Load& load, int rank, long step) const {
  const Box block = turning_->block(rank, step);
  Box piece;
  for (const long axis : load.operand->axes) piece.sides[axis] = block.sides[axis];
  return piece;
}

Carrier::Piece Carrier::allocate_piece(const Load& load, long step) {
  const int array = load.operand->array;
  workspace_->symbols.set_block(plan::Symbols::kBlock, piece_block(load, workspace_->rank, step));
  Storage piece = allocate(workspace_->plan().arrays[array],
                           bounding_box(phase_->pieces, array, workspace_->symbols));
  workspace_->counters.hold(static_cast<long>(piece.bytes));
  return piece;
}

void Carrier::release(Piece& piece) {
  if (piece) workspace_->counters.hold(-static_cast<long>(piece->bytes));
  piece.reset();
}

/// The storage of an array goes once its pieces have left for good, if nothing else uses it.
void Carrier::release_home(const Load& load) {
  const plan::Plan& plan = workspace_->plan();
  const int array = plan.arrays[load.operand->array].piece_of.value_or(0);
  const auto uses = [&](const plan::Phase& phase) {
    return std::ranges::count(phase.holds, array, &plan::Elements::array) > 0;
  };
  Storage& whole = whole_of(load);
  if (whole.bytes == 0 || home_->keeps(array) || plan.arrays[array].written ||
      std::ranges::any_of(phase_->times, &plan::Piece::dimensions) ||
      std::ranges::count_if(plan.phases, uses) > 1)
    return;
  workspace_->counters.hold(-static_cast<long>(whole.bytes));
  whole = {};
}

void Carrier::select(Selection& selection, const Load& load, const Box& block) {
  workspace_->symbols.set_block(plan::Symbols::kBlock, block);
  for (const plan::Elements& elements : phase_->pieces)
    if (elements.array == load.operand->array) selection.add(elements.piece, workspace_->symbols);
}

std::vector<Segment> Carrier::segments_in(const Piece& piece, const Load& load,
                                          Selection& selection) {
  std::vector<Segment> segments;
  selection.append_to(segments, piece ? *piece : whole_of(load),
                      workspace_->plan().arrays[load.operand->array]);
  return segments;
}

/// The memory of all that this rank uses of `load` in `step`.
std::vector<Segment> Carrier::piece_segments(const Piece& piece, const Load& load, long step) {
  Selection selection((piece ? *piece : whole_of(load)).box,
                      workspace_->plan().arrays[load.operand->array].rank());
  select(selection, load, piece_block(load, workspace_->rank, step));
  return segments_in(piece, load, selection);
}

void Carrier::show(const Load& load) {
  const Piece& piece = load.pieces.front();
  (*views_)[load.operand->array] = (piece ? *piece : whole_of(load)).view;
}

Box Carrier::begin_step(long step) {
  step_ = step;
  for (const Load& load : loads_)
    if (load.route->kind != Route::Kind::Broadcast) show(load);
  return intersection(turning_->block(workspace_->rank, step), {});
}

void Carrier::end_step() {
  workspace_->courier.finish();
  for (Load& load : loads_) {
    if (load.route->kind == Route::Kind::Reduce) continue;
    release(load.pieces.front());
    load.pieces.pop_front();
    if (step_ + 1 == turning_->delay(*load.route) && step_ + 1 < steps()) release_home(load);
  }
}

void Carrier::poll() {
  for (Load& load : loads_) load.arriving.poll();
}

void Carrier::shift(int array, toroid_direction direction) {
  Load& load = load_of(array);
  // The neighbour needs this piece when this rank needs the one that comes in. A result goes on
  // until it is home.
  const long delay = turning_->delay(*load.route);
  const long later = step_ + delay;
  if (delay == steps() || (later >= steps() && !load.operand->is_result)) return;

  constexpr std::array<plan::Position, 4> kCompass{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  plan::Position move{};
  std::ranges::copy(load.route->move, move.begin());
  if (direction != TOROID_AS_MAPPED) move = kCompass.at(direction);
  const auto neighbour = [&](long sign) {
    return turning_->seating().rank_at(
        {position_[0] + sign * move[0], position_[1] + sign * move[1], 0});
  };
  const Piece& next =
      load.pieces.emplace_back(later < steps() ? allocate_piece(load, later) : Piece{});
  workspace_->courier.receive(neighbour(-1), Purpose::Shift, piece_segments(next, load, later));
  workspace_->courier.send(neighbour(1), Purpose::Shift,
                           piece_segments(load.pieces.front(), load, step_));
}

Carrier::Parts Carrier::parts_by_owner(const Load& load, int rank, long step) {
  const plan::Placement& homes = workspace_->folding().placement(load.operand->home);
  const int array = load.operand->array;
  const Box wanted = piece_block(load, rank, step);
  workspace_->symbols.set_block(plan::Symbols::kBlock, wanted);
  const Box elements = bounding_box(phase_->pieces, array, workspace_->symbols);
  Parts parts;
  for (const plan::Cell& cell :
       homes.find_cells([&](const Box& block) { return !intersection(block, wanted).empty; }))
    select(
        parts
            .try_emplace(homes.owner(cell, rank), elements, workspace_->plan().arrays[array].rank())
            .first->second,
        load, intersection(homes.block(cell), wanted));
  // Neighbouring cells share elements if the subscript is a sum, as in a convolution.
  for (auto part = parts.begin(); part != parts.end(); ++part)
    for (auto earlier = parts.begin(); earlier != part; ++earlier)
      part->second.remove(earlier->second);
  return parts;
}

/// Adds the piece of `step` to those at hand. It is there once `load.arriving` has finished.
void Carrier::fetch(Load& load, long step) {
  const plan::Seating& seating = turning_->seating();
  const int rank = workspace_->rank;
  const int dimension = load.route->dimension();
  Courier& courier = workspace_->courier;

  // All pieces start in the first layer, and go straight up to the one that needs them.
  for (long layer = 1; position_[2] == 0 && layer < seating.grid().layers; ++layer) {
    const int above = seating.rank_at({position_[0], position_[1], layer});
    if (Parts parts = parts_by_owner(load, above, step); parts.contains(rank))
      courier.send(above, Purpose::Lift, segments_in({}, load, parts.at(rank)));
  }
  Parts parts = parts_by_owner(load, rank, step);
  Piece& piece = load.pieces.emplace_back();
  if (parts.size() != 1 || !parts.contains(rank) || !whole_of(load).deals.empty())
    piece = allocate_piece(load, step);
  const int below = seating.rank_at({position_[0], position_[1], 0});
  if (piece && parts.contains(below)) {
    std::vector<Segment> own = segments_in(piece, load, parts.at(below));
    if (below == rank)
      copy_segments(own, segments_in({}, load, parts.at(rank)));
    else
      courier.receive(below, Purpose::Lift, std::move(own));
  }
  courier.finish(Purpose::Lift);
  if (piece && steps() == 1) release_home(load);
  if (seating.grid().side(dimension) == 1) return;

  MPI_Comm line = workspace_->call->network->group(seating.line(position_, 1U << dimension));
  for (auto& [owner, part] : parts) {
    // One at a time needs the least memory for packing.
    if (step == step_) load.arriving.finish();
    load.arriving.start(line, static_cast<int>(seating.position_of(owner)[dimension]),
                        segments_in(piece, load, part));
  }
}

void Carrier::broadcast(int array) {
  Load& load = load_of(array);
  if (load.pieces.empty()) fetch(load, step_);
  load.arriving.finish();
  show(load);
  // Two panels take no more memory than a block, so the next can travel during this step.
  if (turning_->has_panels() && step_ + 1 < steps()) fetch(load, step_ + 1);
}

void Carrier::begin_partial(int array, const void* neutral) {
  if (position_[2] == 0) return;
  Load& load = load_of(array);
  const Piece& piece = load.pieces.front() = allocate_piece(load, 0);
  const auto bytes = static_cast<std::size_t>(workspace_->plan().arrays[array].bytes);
  for_each_row(piece_segments(piece, load, 0), [&](char* row, std::size_t length) {
    for (std::size_t at = 0; at < length; at += bytes) std::memcpy(row + at, neutral, bytes);
  });
}

void Carrier::reduce(int array, toroid_total* total) {
  const plan::Seating& seating = turning_->seating();
  if (seating.grid().layers == 1) return;
  Load& load = load_of(array);
  runtime::reduce(workspace_->call->network->group(seating.line(position_, 1U << 2)),
                  piece_segments(load.pieces.front(), load, 0),
                  workspace_->plan().arrays[array].bytes, total, workspace_->counters);
  release(load.pieces.front());
}

}  // namespace toroid::runtime
