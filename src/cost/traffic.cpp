#include "cost/traffic.h"

#include <cmath>
#include <set>
#include <utility>

#include "cost/samples.h"
#include "plan/shared_line.h"
#include "plan/tasks.h"

namespace toroid::cost {
namespace {

using namespace plan;
using Kind = Message::Kind;
using List = std::vector<Elements> Phase::*;

constexpr Sampling kSome{.times = 16, .steps = 4, .ranks = 8};
/// The effort of looking for one rank's partners.
constexpr double kSearchEffort = 4;

/// Of one rank and phase.
constexpr long kSomeBlocks = 16;

std::vector<Pick> pick(Range range, long most, bool from_start) {
  if (from_start) range.hi = range.lo + std::min(range.size(), most) - 1;
  return cost::pick(range, most);
}

void add_block(Cargo& cargo, const std::vector<Elements>& list, Symbols& symbols, const Box& block,
               const Thinning& thinning = kNoThinning) {
  symbols.set_block(Symbols::kBlock, block);
  for (const Elements& elements : list) cargo.add(elements, symbols, thinning);
}

/// The sets of one kind, for all blocks that `rank` has of any phase.
Cargo cargo_of_rank(const Folding& folding, Symbols& symbols, List list, int rank, bool is_exact) {
  Cargo cargo(folding.plan(), is_exact);
  for (int phase = 0; phase < std::ssize(folding.plan().phases); ++phase) {
    if ((folding.plan().phases[phase].*list).empty() ||
        (list == &Phase::exit && !folding.placement(phase).is_first_copy(rank)))
      continue;
    const BlockSample own = is_exact ? BlockSample{folding.blocks(phase, rank)}
                                     : sample_blocks(folding, phase, rank, kSomeBlocks);
    for (const Box& block : own.blocks)
      add_block(cargo, folding.plan().phases[phase].*list, symbols, block, own.thinning);
  }
  return cargo;
}

/// Adds the elements of `operand` that go with `block` of its phase.
void add_piece(Cargo& cargo, const Phase& phase, const Operand& operand, Symbols& symbols,
               const Box& block) {
  symbols.set_block(Symbols::kBlock, block);
  for (const Elements& elements : phase.pieces)
    if (elements.array == operand.array) cargo.add(elements, symbols);
}

Box piece_block(const Turning& turning, const Operand& operand, int rank, long step) {
  const Box block = turning.block(rank, step);
  Box piece;
  for (const long axis : operand.axes) piece.sides[axis] = block.sides[axis];
  return piece;
}

/// Of a walk, and about that of one through all messages.
struct Effort {
  double spent = 1;
  double whole = 0;
};

class Walker {
 public:
  Walker(const Folding& folding, const Symbols& sizes, int threads, const Sampling& sampling,
         MessageVisitor visit)
      : folding_(&folding),
        symbols_(sizes),
        threads_(threads),
        sampling_(sampling),
        visit_(std::move(visit)),
        ranks_(pick_ranks(folding.grid(), sampling.ranks)) {}

  Effort run() {
    if (folding_->grid().size() == 1) return {};
    if (folding_->plan().is_farm) {
      walk_farm();
      return effort_;
    }
    walk_border(Kind::Entry, &Phase::entry);
    for (next_.phase = 0; next_.phase < std::ssize(folding_->plan().phases); ++next_.phase) {
      runs_ = 0;
      if (!phase().sends.empty() || !phase().streams.empty() || !phase().operands.empty())
        walk_times({}, 1);
    }
    next_ = {};
    walk_border(Kind::Exit, &Phase::exit);
    return effort_;
  }

 private:
  [[nodiscard]] bool is_exact() const { return sampling_.ranks == Sampling::kAll; }
  [[nodiscard]] const Phase& phase() const { return folding_->plan().phases[next_.phase]; }
  [[nodiscard]] Cargo empty_cargo() const { return {folding_->plan(), is_exact()}; }

  [[nodiscard]] std::vector<Pick> steps_of(long count) const {
    return pick({0, count - 1}, sampling_.steps, sampling_.from_start);
  }

  Cargo cargo_of(const std::vector<Delivery>& deliveries) {
    Cargo cargo = empty_cargo();
    for (const Delivery& delivery : deliveries) {
      delivery.aim(symbols_);
      cargo.add(*delivery.elements, symbols_);
    }
    return cargo;
  }

  /// `known_bytes` of the cargo have gone in another message.
  void send(Kind kind, long from, long to, const Cargo& cargo, double weight,
            double known_bytes = 0) {
    effort_.whole += weight * (kSearchEffort + cargo.effort());
    effort_.spent += kSearchEffort;
    next_.bytes = cargo.bytes() - known_bytes;
    if (next_.bytes <= 0) return;
    next_.kind = kind;
    next_.from = static_cast<int>(from);
    next_.to = static_cast<int>(to);
    next_.sections = cargo.sections();
    next_.weight = weight;
    visit_(next_);
  }

  void walk_farm() {
    const long workers = folding_->grid().size() - 1;
    const Tasks tasks(folding_->plan(), symbols_, workers);
    const long most = is_exact() ? Sampling::kAll : sampling_.times * sampling_.steps;
    for (const auto& [index, weight] : pick({0, tasks.count() - 1}, most, sampling_.from_start)) {
      const Task task = tasks[index];
      next_.phase = task.phase;
      for (const bool is_result : {false, true}) {
        Cargo cargo = empty_cargo();
        add_block(cargo, is_result ? phase().exit : phase().entry, symbols_, task.block);
        const long worker = 1 + index % workers;
        next_.step = index / workers * 2 + (is_result ? 1 : 0);
        send(Kind::Step, is_result ? worker : 0, is_result ? 0 : worker, cargo, weight);
      }
    }
  }

  void walk_border(Kind kind, List list) {
    for (const auto& [rank, weight] : ranks_)
      if (rank != 0)
        send(kind, kind == Kind::Entry ? 0 : rank, kind == Kind::Entry ? rank : 0,
             cargo_of_rank(*folding_, symbols_, list, static_cast<int>(rank), is_exact()), weight);
  }

  /// A home sends whenever its phase runs.
  [[nodiscard]] const Set& times() const {
    for (const Phase& other : folding_->plan().phases)
      if (std::ranges::count(other.operands, next_.phase, &Operand::home) > 0) return other.times;
    return phase().times;
  }

  /// `fixed` has the counters that `next_.time` has.
  void walk_times(Box fixed, double weight) {
    const Box left = bounding_box(times(), symbols_, fixed);
    if (left.empty) return;
    const int depth = std::min<int>(times().front().dimensions(), fixed.sides.size());
    const int level = static_cast<int>(next_.time.size());
    if (level == depth) {
      ++runs_;
      effort_.spent += kSearchEffort * static_cast<double>(ranks_.size());
      if (!phase().streams.empty()) walk_pipeline(weight);
      if (!phase().operands.empty()) walk_rotation(weight);
      if (!phase().sends.empty()) walk_exchange(weight);
      return;
    }
    const long most = is_exact() ? sampling_.times
                                 : std::lround(std::ceil(std::pow(sampling_.times, 1.0 / depth)));
    for (const auto& [counter, share] : pick(left.sides[level], most, sampling_.from_start)) {
      if (sampling_.from_start && runs_ == sampling_.times) return;
      symbols_[Symbols::kTime + level] = counter;
      fixed.sides[level] = {counter, counter};
      next_.time.push_back(counter);
      walk_times(fixed, weight * share);
      next_.time.pop_back();
    }
  }

  /// The ranks that may have some of `list` to send. In a deep phase, most have nothing.
  [[nodiscard]] std::set<int> senders(const std::vector<Elements>& list, const Box& step) const {
    const Placement& placement = folding_->placement(next_.phase);
    std::set<int> found;
    for (const Cell& cell : placement.find_cells(has_something_of(list, symbols_, step)))
      for (const int owner : placement.owners(cell)) found.insert(owner);
    return found;
  }

  void send_sample(Kind kind, const std::vector<Elements>& list, const std::optional<Box>& step,
                   double weight) {
    // Blocks that feed only their own rank send nothing, yet they must be looked at.
    double blocks = dealt_blocks(folding_->placement(next_.phase));
    for (const Elements& elements : list)
      blocks = std::max(blocks, dealt_blocks(folding_->placement(elements.to)));
    effort_.whole += weight * (kSearchEffort * static_cast<double>(1 + list.size()) + blocks);
    for (const Transfer& transfer :
         sample_transfers(*folding_, next_.phase, list, symbols_, sampling_.ranks, step)) {
      effort_.spent += kSearchEffort * static_cast<double>(list.size());
      send(kind, transfer.from, transfer.to, transfer.cargo,
           weight * transfer.senders * transfer.messages);
    }
  }

  /// Sends what all ranks of a line read from `rank`, and returns it for each of them.
  std::map<int, Cargo> walk_shared(int rank, double weight) {
    const SharedLine line = find_shared_line(*folding_, next_.phase, symbols_, rank);
    double bytes = 0;
    for (const int member : line.ranks)
      bytes += cargo_of(shared_part(*folding_, next_.phase, line, member)).bytes();
    std::map<int, Cargo> sent;
    if (bytes == 0 || bytes > kInnerChunk) return sent;
    const Cargo own = cargo_of(shared_part(*folding_, next_.phase, line, rank));
    for (const int member : line.ranks)
      if (member != rank)
        send(Kind::Exchange, rank, member, sent.emplace(member, own).first->second, weight);
    return sent;
  }

  void walk_exchange(double weight) {
    next_.step = 0;
    if (!is_exact()) {
      send_sample(Kind::Exchange, phase().sends, {}, weight);
      return;
    }
    for (const int rank : senders(phase().sends, {})) {
      const std::map<int, Cargo> shared = walk_shared(rank, weight);
      for (const auto& [partner, deliveries] :
           outgoing(*folding_, next_.phase, phase().sends, symbols_, rank,
                    folding_->placement(next_.phase).cells_of(rank))) {
        Cargo cargo = cargo_of(deliveries);
        const auto known = shared.find(partner);
        if (known != shared.end()) cargo.add(known->second);
        send(Kind::Exchange, rank, partner, cargo, weight,
             known != shared.end() ? known->second.bytes() : 0);
      }
    }
  }

  void walk_pipeline(double weight) {
    const Box extent = bounding_box(phase().extent, symbols_);
    const long steps = folding_->pipeline_steps(next_.phase, extent, threads_);
    const int axis = phase().stepped.value_or(0);
    for (const auto& [step, share] : steps_of(steps)) {
      Box slice;
      slice.sides[axis] = even_part(extent.sides[axis], step, steps);
      if (!is_exact()) {
        send_sample(Kind::Step, phase().streams, slice, weight * share);
        continue;
      }
      for (const int rank : senders(phase().streams, slice)) {
        long start = 0;
        for (const Cell& cell : folding_->placement(next_.phase).cells_of(rank)) {
          // A block starts a step after each block before it, and after the rank's last one.
          start = std::max(start, cell[0] + cell[1] + cell[2]);
          next_.step = start + step;
          start += steps;
          for (const auto& [partner, deliveries] :
               outgoing(*folding_, next_.phase, phase().streams, symbols_, rank, {cell}, slice))
            send(Kind::Step, rank, partner, cargo_of(deliveries), weight * share);
        }
      }
    }
  }

  void walk_rotation(double weight) {
    const Turning& turning = folding_->turning(next_.phase);
    for (const auto& [step, steps_share] : steps_of(turning.steps()))
      for (const auto& [rank, share] : ranks_)
        for (std::size_t at = 0; at < phase().operands.size(); ++at) {
          next_.step = step;
          const Route& route = turning.turn().routes[at];
          (this->*(route.kind == Route::Kind::Broadcast ? &Walker::walk_broadcast
                                                        : &Walker::walk_piece))(
              phase().operands[at], route, static_cast<int>(rank), weight * steps_share * share);
        }
  }

  /// A piece that moves on to a neighbour, or a partial result that goes down to the first layer.
  void walk_piece(const Operand& operand, const Route& route, int rank, double weight) {
    const Turning& turning = folding_->turning(next_.phase);
    Position target = turning.seating().position_of(rank);
    if (route.kind == Route::Kind::Reduce) {
      if (std::exchange(target[2], 0) == 0 || next_.step + 1 < turning.steps()) return;
    } else {
      const long delay = turning.delay(route);
      if (delay == turning.steps() || (next_.step + delay >= turning.steps() && !operand.is_result))
        return;
      for (std::size_t dimension = 0; dimension < route.move.size(); ++dimension)
        target[dimension] += route.move[dimension];
    }
    Cargo cargo = empty_cargo();
    add_piece(cargo, phase(), operand, symbols_, piece_block(turning, operand, rank, next_.step));
    send(Kind::Step, rank, turning.seating().rank_at(target), cargo, weight);
  }

  /// What `rank` gets: each part of its piece goes up from its home to this layer, and then along
  /// the line.
  void walk_broadcast(const Operand& operand, const Route& route, int rank, double weight) {
    const Turning& turning = folding_->turning(next_.phase);
    const Placement& homes = folding_->placement(operand.home);
    const Box wanted = piece_block(turning, operand, rank, next_.step);
    std::map<int, Cargo> parts;
    for (const Cell& cell :
         homes.find_cells([&](const Box& block) { return !intersection(block, wanted).empty; }))
      add_piece(parts.try_emplace(homes.owner(cell, rank), empty_cargo()).first->second, phase(),
                operand, symbols_, intersection(homes.block(cell), wanted));
    const Seating& seating = turning.seating();
    for (const auto& [owner, cargo] : parts) {
      Position root = seating.position_of(rank);
      root[route.dimension()] = seating.position_of(owner)[route.dimension()];
      if (const int from = seating.rank_at(root); from != rank || owner != rank)
        send(Kind::Step, from != rank ? from : owner, rank, cargo, weight);
    }
  }

  const Folding* folding_;
  Symbols symbols_;
  int threads_;
  Sampling sampling_;
  MessageVisitor visit_;
  std::vector<Pick> ranks_;
  /// Has the phase, the time and the step that the walk has reached.
  Message next_;
  long runs_ = 0;
  Effort effort_;
};

}  // namespace

double Message::parts() const { return std::ceil(bytes / kInnerChunk); }

void for_each_message(const Folding& folding, const Symbols& sizes, int threads,
                      const Sampling& sampling, const MessageVisitor& visit) {
  Walker(folding, sizes, threads, sampling, visit).run();
}

Sampling affordable_sampling(const Folding& folding, const Symbols& sizes, int threads,
                             double effort) {
  const Effort first = Walker(folding, sizes, threads, kSome, [](const Message&) {}).run();
  if (first.whole <= effort) return {};
  // The totals vary most with time, so what is left of the effort goes there.
  Sampling finer = kSome;
  finer.times *= std::clamp(std::lround(effort / 8 / first.spent), 1L, 256L);
  return finer;
}

Traffic count_traffic(const Folding& folding, const Symbols& sizes, int threads, double effort) {
  Traffic traffic;
  const MessageVisitor add = [&](const Message& message) {
    const bool is_border = message.kind == Kind::Entry || message.kind == Kind::Exit;
    (message.kind == Kind::Entry ? traffic.entry_bytes
                                 : (is_border ? traffic.exit_bytes : traffic.bytes)) +=
        message.weight * message.bytes;
    traffic.messages += is_border ? 0 : message.weight * message.parts();
  };
  const Sampling sampling = affordable_sampling(folding, sizes, threads, effort);
  traffic.is_exact = sampling.takes_all();
  for_each_message(folding, sizes, threads, sampling, add);
  return traffic;
}

double held_bytes(const Folding& folding, const Symbols& sizes) {
  const Plan& plan = folding.plan();
  Symbols symbols = sizes;
  if (const Tasks tasks(plan, sizes, plan.is_farm ? folding.grid().size() - 1 : 0);
      plan.is_farm && tasks.count() > 0) {
    const Task task = tasks[tasks.count() / 2];
    Cargo cargo(plan, false);
    add_block(cargo, plan.phases[task.phase].holds, symbols, task.block);
    return cargo.bytes();
  }
  double most = 0;
  for (const auto& [rank, weight] : pick_ranks(folding.grid(), 2 * kSome.ranks))
    most = std::max(
        most,
        cargo_of_rank(folding, symbols, &Phase::holds, static_cast<int>(rank), false).bytes());
  return most;
}

}  // namespace toroid::cost
