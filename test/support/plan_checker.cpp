#include "support/plan_checker.h"

#include <llvm/ADT/STLExtras.h>

#include "emit/arrays.h"
#include "emit/plan_text.h"
#include "plan/deliveries.h"

namespace toroid::testing {
namespace {

using plan::Box;
using plan::Cell;
using Kind = std::vector<plan::Elements> plan::Phase::*;
using Run = std::vector<const Instance*>;

void require(bool holds, const std::string& fault, const Element& element = {}) {
  if (holds) return;
  std::string text = fault + " " + element.first;
  for (const long subscript : element.second) text += "[" + std::to_string(subscript) + "]";
  throw std::runtime_error(text);
}

bool lies_in(const Box& box, const Instance& instance) {
  for (std::size_t axis = 0; axis < instance.point.size(); ++axis)
    if (instance.point[axis] < box.sides[axis].lo || instance.point[axis] > box.sides[axis].hi)
      return false;
  return !box.empty;
}

class Checker {
 public:
  Checker(const Mapping& mapping, const plan::Folding& folding, const plan::Symbols& sizes)
      : mapping_(&mapping),
        folding_(&folding),
        plan_(&folding.plan()),
        symbols_(sizes),
        instances_(list_instances(mapping, sizes)),
        memories_(folding.grid().size()) {}

  void run() {
    for (int rank = 0; rank < std::ssize(memories_); ++rank) {
      held_.push_back(elements_of(&plan::Phase::holds, rank));
      for (const Element& element : elements_of(&plan::Phase::entry, rank))
        store(rank, element, kInitial);
    }
    std::map<std::vector<long>, Run> runs;
    for (const Instance& instance : instances_) runs[run_time(instance)].push_back(&instance);
    for (const auto& [time, run] : runs) play(run);
    check_exit();
  }

 private:
  /// Neighbouring phases share the sequential loops that their statements share.
  [[nodiscard]] std::vector<long> run_time(const Instance& instance) const {
    const std::vector<Phase>& phases = mapping_->phases;
    const Statement& statement = mapping_->scop.statements[instance.statement];
    std::vector<long> time;
    for (int level = 0; level < phases[instance.phase].depth; ++level) {
      int first = instance.phase;
      while (first > 0 && phases[first - 1].depth > level &&
             common_depth(mapping_->scop,
                          {phases[first - 1].statements.front(), instance.statement}) > level)
        --first;
      time.insert(time.end(), {first, instance.counters[level] *
                                          (statement.loops[level].counts_down ? -1 : 1)});
    }
    time.push_back(instance.phase);
    return time;
  }

  void add_elements(std::set<Element>& all, const plan::Elements& elements) {
    const plan::Array& array = plan_->arrays[elements.array];
    for_each_run(elements.piece, symbols_, [&](const long* index, long length) {
      for (long at = 0; at < length; ++at) {
        Element element{array.name, {index, index + array.rank()}};
        if (at > 0) element.second.back() += at;
        all.insert(element);
      }
    });
  }

  std::set<Element> elements_of(Kind kind, int rank) {
    std::set<Element> all;
    for (int phase = 0; phase < std::ssize(plan_->phases); ++phase)
      for (const Box& block : folding_->blocks(phase, rank)) {
        symbols_.set_block(plan::Symbols::kBlock, block);
        if (kind == &plan::Phase::exit && !folding_->placement(phase).is_first_copy(rank)) continue;
        for (const plan::Elements& elements : plan_->phases[phase].*kind)
          add_elements(all, elements);
      }
    return all;
  }

  void store(int rank, const Element& element, Version version) {
    require(held_[rank].contains(element), "a rank has no storage for", element);
    memories_[rank][element] = version;
  }

  /// The ranks that make an access. One through a piece counts as made at the piece's home.
  [[nodiscard]] std::vector<int> ranks_of(const Instance& instance, const Touch& touch) const {
    const int phase = mapping_->scop.variables[touch.variable].view_of
                          ? home_of(*mapping_, touch.variable)
                          : instance.phase;
    std::vector<int> ranks;
    for (int rank = 0; rank < std::ssize(memories_); ++rank)
      for (const Box& block : blocks(phase, rank))
        if (lies_in(block, instance)) ranks.push_back(rank);
    long copies = 1;
    for (const plan::Placement::Rule& rule : folding_->placement(phase).rules)
      copies *= rule.copies;
    require(std::ssize(ranks) == copies, "not exactly one rank owns the access to", touch.element);
    return ranks;
  }

  const std::vector<Box>& blocks(int phase, int rank) const {
    const auto [entry, is_new] = blocks_.try_emplace({phase, rank});
    if (is_new) entry->second = folding_->blocks(phase, rank);
    return entry->second;
  }

  void execute(const Instance& instance) {
    for (const Touch& read : instance.reads) {
      // A write under a condition also counts as a read, of a temporary that has no value yet.
      if (read.version == kInitial && mapping_->scop.variables[read.variable].is_temporary())
        continue;
      for (const int rank : ranks_of(instance, read))
        require(memories_[rank].contains(read.element) &&
                    memories_[rank].at(read.element) == read.version,
                "a read sees a wrong value of", read.element);
    }
    for (const Touch& write : instance.writes)
      for (const int rank : ranks_of(instance, write)) store(rank, write.element, write.version);
  }

  /// Moves what `cells` send. Their partners must expect just that from them.
  void deliver(int phase, Kind kind, int rank, const std::vector<Cell>& cells, const Box& step) {
    const std::vector<plan::Elements>& list = plan_->phases[phase].*kind;
    const auto contents = [&](const std::vector<plan::Delivery>& deliveries) {
      std::set<Element> all;
      for (const plan::Delivery& delivery : deliveries) {
        delivery.aim(symbols_);
        if (llvm::is_contained(cells, delivery.source)) add_elements(all, *delivery.elements);
      }
      return all;
    };
    plan::Deliveries sends = outgoing(*folding_, phase, list, symbols_, rank, cells, step);
    for (int partner = 0; !list.empty() && partner < std::ssize(memories_); ++partner) {
      const std::set<Element> sent = contents(sends[partner]);
      require(sent == contents(incoming(*folding_, phase, list, symbols_, partner, step)[rank]),
              "a send differs from its receive");
      for (const Element& element : sent) {
        require(memories_[rank].contains(element), "a rank sends, but does not have,", element);
        store(partner, element, memories_[rank].at(element));
      }
    }
  }

  void play_pipeline(const Run& run, int phase) {
    const plan::Placement& placement = folding_->placement(phase);
    const Box extent = bounding_box(plan_->phases[phase].extent, symbols_);
    const long steps = folding_->pipeline_steps(phase, extent, 1);
    const int axis = plan_->phases[phase].stepped.value_or(0);
    std::size_t executed = 0;
    for (const Cell& cell : placement.find_cells([](const Box&) { return true; }))
      for (long step = 0; step < steps; ++step) {
        Box slice;
        slice.sides[axis] = even_part(extent.sides[axis], step, steps);
        const Box box = intersection(slice, placement.block(cell));
        for (const Instance* instance : run)
          if (lies_in(box, *instance)) execute(*instance), ++executed;
        deliver(phase, &plan::Phase::streams, placement.owner(cell, 0), {cell}, slice);
      }
    require(executed == run.size(), "the steps of a pipeline miss an instance");
  }

  /// Each instance has one rank and step, and each piece starts where it is first used, and moves
  /// to where it is next used.
  void check_turning(const Run& run, int phase) const {
    const plan::Turning& turning = folding_->turning(phase);
    std::map<const Instance*, int> counts;
    for (int rank = 0; rank < std::ssize(memories_); ++rank)
      for (long step = 0; step < turning.steps(); ++step) {
        const Box block = turning.block(rank, step);
        for (const Instance* instance : run) counts[instance] += lies_in(block, *instance) ? 1 : 0;
        for (const auto& [operand, route] :
             llvm::zip(plan_->phases[phase].operands, turning.turn().routes))
          if (route.kind == plan::Route::Kind::Shift)
            check_shift(turning, operand, route, rank, step);
      }
    for (const auto& [instance, count] : counts)
      require(count == 1, "an instance does not run exactly once");
  }

  void check_shift(const plan::Turning& turning, const plan::Operand& operand,
                   const plan::Route& route, int rank, long step) const {
    const auto piece = [&](const Box& block) {
      Box own;
      for (const long axis : operand.axes) own.sides[axis] = block.sides[axis];
      return intersection(own, {});
    };
    const Box own = piece(turning.block(rank, step));
    const long delay = turning.delay(route);
    require(step >= delay || own.empty || llvm::is_contained(blocks(operand.home, rank), own),
            "a piece starts on the wrong rank");
    plan::Position next = turning.seating().position_of(rank);
    for (std::size_t at = 0; at < route.move.size(); ++at) next[at] += route.move[at];
    require(piece(turning.block(turning.seating().rank_at(next), step + delay)) == own,
            "a piece moves to the wrong rank");
  }

  void play(const Run& run) {
    const int position = run.front()->phase;
    const plan::Phase& phase = plan_->phases[position];
    for (int level = 0; level < mapping_->phases[position].depth; ++level)
      symbols_[plan::Symbols::kTime + level] = run.front()->counters[level];
    const Box extent = bounding_box(phase.extent, symbols_);
    for (const Instance* instance : run)
      require(lies_in(extent, *instance), "an instance lies outside its phase's extent");
    if (!phase.turns.empty()) check_turning(run, position);
    if (phase.stepped)
      play_pipeline(run, position);
    else
      for (const Instance* instance : run) execute(*instance);

    std::vector<int> senders{position};
    for (const plan::Operand& operand : phase.operands) senders.push_back(operand.home);
    for (const int sender : senders)
      for (int rank = 0; rank < std::ssize(memories_); ++rank)
        deliver(sender, &plan::Phase::sends, rank, folding_->placement(sender).cells_of(rank), {});
  }

  void check_exit() {
    std::map<Element, Version> last;
    for (const Instance& instance : instances_)
      for (const Touch& write : instance.writes)
        if (const Variable& variable = mapping_->scop.variables[write.variable];
            variable.live_out && !variable.is_temporary())
          last[write.element] = write.version;
    for (int rank = 0; rank < std::ssize(memories_); ++rank)
      for (const Element& element : elements_of(&plan::Phase::exit, rank)) {
        const auto value = last.extract(element);
        require(value && memories_[rank][element] == value.mapped(),
                "exit returns a wrong value of", element);
      }
    if (!last.empty()) require(false, "exit does not return", last.begin()->first);
  }

  const Mapping* mapping_;
  const plan::Folding* folding_;
  const plan::Plan* plan_;
  plan::Symbols symbols_;
  std::vector<Instance> instances_;
  std::vector<std::map<Element, Version>> memories_;
  std::vector<std::set<Element>> held_;
  mutable std::map<std::pair<int, int>, std::vector<Box>> blocks_;
};

}  // namespace

plan::Region plan_of(const Mapping& mapping) {
  std::vector<int> arguments;
  for (const int variable : argument_variables(mapping.scop)) {
    const int whole = mapping.scop.variables[variable].view_of.value_or(variable);
    if (!llvm::is_contained(arguments, whole)) arguments.push_back(whole);
  }
  const std::vector<Transfers> transfers = plan_transfers(mapping);
  PlanText text = describe_region(mapping.scop, arguments);
  llvm::append_range(
      text, describe_mapping(mapping, stored_variables(mapping, arguments), arguments.size()));
  for (const auto& [phase, moved] : llvm::zip(mapping.phases, transfers))
    llvm::append_range(
        text, describe_phase(mapping, phase, schedule_kernel(mapping, phase, false), 0, moved));
  llvm::append_range(text, describe_homes(mapping, transfers));
  llvm::append_range(text, describe_turns(mapping));
  return plan::parse_region(std::vector<std::string_view>(text.begin(), text.end()));
}

std::string find_fault(const Mapping& mapping, const plan::Folding& folding,
                       const plan::Symbols& sizes) {
  try {
    Checker(mapping, folding, sizes).run();
    return "";
  } catch (const std::runtime_error& fault) {
    return fault.what();
  }
}

}  // namespace toroid::testing
