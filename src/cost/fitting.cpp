#include "cost/fitting.h"

#include <algorithm>
#include <limits>

#include "cost/placings.h"

namespace toroid::cost {
namespace {

using namespace plan;

constexpr int kSpreadRanks = 16;

/// For each sample rank, the boxes of one array that it has.
using Holding = std::vector<std::vector<Box>>;

/// How a placing wants one array. Equal holdings have the same number.
struct Use {
  const Anchor* anchor;
  int holding;
};

struct Cost {
  double bytes = 0;
  int redistributions = 0;

  Cost operator+(const Cost& other) const {
    return {bytes + other.bytes, redistributions + other.redistributions};
  }
  bool operator<(const Cost& other) const { return bytes < other.bytes; }
};

struct Option {
  Placing placing;
  std::vector<Use> uses;
  /// Of this option, with the best options of the phases that feed it.
  Cost cost;
  std::map<int, std::size_t> feeders;
};

bool moves_result(const Phase& phase, const Placing& placing) {
  for (std::size_t at = 0; placing.turning && at < phase.operands.size(); ++at)
    if (phase.operands[at].is_result &&
        placing.turning->delay(placing.turning->turn().routes[at]) < placing.turning->steps())
      return true;
  return false;
}

class Fitter {
 public:
  Fitter(Folding& folding, const Symbols& sizes, const Layouts& layouts)
      : folding_(&folding),
        plan_(&folding.plan()),
        layouts_(&layouts),
        ranks_(spread_ranks(folding.grid())) {
    Symbols symbols = sizes;
    symbols.set_block(Symbols::kBlock, {});
    footprints_.assign(plan_->arrays.size(), kNoBox);
    for (const Phase& phase : plan_->phases)
      for (const Elements& held : phase.holds)
        footprints_[held.array] = hull(footprints_[held.array], bounding_box(held.piece, symbols));
  }

  int run() {
    list_options();
    std::map<int, int> last_writers;
    for (const auto& [phase, options] : options_)
      for (const Use& use : options.front().uses)
        if (use.anchor->is_written) last_writers[use.anchor->array] = phase;

    std::map<int, int> writers;
    for (auto& [phase, options] : options_) {
      for (Option& option : options) price(option, phase, writers, last_writers);
      for (const Use& use : options.front().uses)
        if (use.anchor->is_written) writers[use.anchor->array] = phase;
    }

    // Later phases choose first, and with that choose for the phases that feed them.
    std::map<int, std::size_t> chosen;
    int redistributions = 0;
    for (int phase = static_cast<int>(plan_->phases.size()) - 1; phase >= 0; --phase) {
      if (!options_.contains(phase)) continue;
      const std::vector<Option>& options = options_.at(phase);
      const auto [choice, is_free] = chosen.try_emplace(
          phase, std::ranges::min_element(options, std::less{}, &Option::cost) - options.begin());
      const Option& option = options[choice->second];
      if (is_free) redistributions += option.cost.redistributions;
      chosen.insert(option.feeders.begin(), option.feeders.end());
      if (option.placing.turning) folding_->place(phase, *option.placing.turning);
      for (const auto& [place, placement] : option.placing.placements)
        folding_->place(place, placement);
    }
    return redistributions;
  }

 private:
  /// Modular phases go first, so that the others can follow their layouts too.
  void list_options() {
    std::multimap<int, Placement> known(layouts_->begin(), layouts_->end());
    for (const bool is_modular : {true, false})
      for (int phase = 0; phase < std::ssize(plan_->phases); ++phase) {
        const Phase& own = plan_->phases[phase];
        if (own.kind == Phase::Kind::Home || own.turns.empty() == is_modular) continue;
        for (Placing& placing : placings_of(*folding_, phase, *layouts_, known)) {
          Option& option = options_[phase].emplace_back(Option{std::move(placing)});
          for (const auto& [place, placement] : option.placing.placements)
            for (const Anchor& anchor : plan_->phases[place].anchors) {
              const std::size_t before = holdings_.size();
              option.uses.push_back({&anchor, number_of(placement, anchor)});
              if (holdings_.size() == before || !is_modular) continue;
              if (const auto layout = layout_under(placement, anchor))
                known.emplace(anchor.array, *layout);
            }
        }
      }
  }

  int number_of(const Placement& placement, const Anchor& anchor) {
    Holding holding;
    std::vector<long> key{anchor.array};
    for (const int rank : ranks_) {
      std::vector<Box>& boxes = holding.emplace_back();
      for (const Cell& cell : placement.cells_of(rank)) {
        const Box block = placement.block(cell);
        Box box;
        for (std::size_t at = 0; at < anchor.axes.size(); ++at)
          if (anchor.axes[at] >= 0) box.sides[at] = block.sides[anchor.axes[at]];
        boxes.push_back(intersection(box, footprints_[anchor.array]));
        key.push_back(rank);
        for (std::size_t at = 0; at < anchor.axes.size(); ++at)
          key.insert(key.end(), {boxes.back().sides[at].lo, boxes.back().sides[at].hi});
      }
    }
    const auto [entry, is_new] = numbers_.try_emplace(key, holdings_.size());
    if (is_new) holdings_.push_back(std::move(holding));
    return entry->second;
  }

  /// Of bringing an array into `wanted`, from the holding `from` or else from its own layout.
  Cost change(const Use& wanted, std::optional<int> from) {
    const auto [entry, is_new] = changes_.try_emplace({wanted.holding, from});
    if (!is_new) return entry->second;
    const Array& array = plan_->arrays[wanted.anchor->array];
    double all = 0;
    double present = 0;
    for (std::size_t at = 0; at < ranks_.size(); ++at)
      for (const Box& box : holdings_[wanted.holding][at]) {
        all += box.volume(array.rank());
        if (!from)
          present += layouts_->at(wanted.anchor->array).volume_of(ranks_[at], box, array.rank());
        for (std::size_t other = 0; from && other < holdings_[*from][at].size(); ++other)
          present += intersection(box, holdings_[*from][at][other]).volume(array.rank());
      }
    // An array that moves at all is copied whole, into memory that is new.
    if (present < all) entry->second = {(2 * all - present) * static_cast<double>(array.bytes), 1};
    return entry->second;
  }

  void price(Option& option, int phase, const std::map<int, int>& writers,
             const std::map<int, int>& last_writers) {
    for (const Use& use : option.uses) {
      const int array = use.anchor->array;
      const bool is_argument = layouts_->contains(array);
      // Among equals, a result should stay in place.
      if (use.anchor->is_written && moves_result(plan_->phases[phase], option.placing))
        ++option.cost.bytes;
      if (use.anchor->is_written && is_argument && last_writers.at(array) == phase)
        option.cost = option.cost + change(use, {});
      if (!use.anchor->is_read) continue;
      if (!writers.contains(array)) {
        if (is_argument) option.cost = option.cost + change(use, {});
        continue;
      }
      const int writer = writers.at(array);
      const auto [cost, feeder] = best_feeder(use, writer);
      option.cost = option.cost + cost;
      option.feeders.emplace(writer, feeder);
    }
  }

  std::pair<Cost, std::size_t> best_feeder(const Use& use, int writer) {
    const auto [entry, is_new] = feeders_.try_emplace(
        {use.holding, writer}, Cost{std::numeric_limits<double>::infinity()}, 0);
    const std::vector<Option>& options = options_.at(writer);
    for (std::size_t at = 0; is_new && at < options.size(); ++at)
      for (const Use& made : options[at].uses) {
        if (!made.anchor->is_written || made.anchor->array != use.anchor->array) continue;
        const Cost cost = options[at].cost + change(use, made.holding);
        if (cost < entry->second.first) entry->second = {cost, at};
      }
    return entry->second;
  }

  Folding* folding_;
  const Plan* plan_;
  const Layouts* layouts_;
  std::vector<int> ranks_;
  std::vector<Box> footprints_;
  std::map<int, std::vector<Option>> options_;
  std::vector<Holding> holdings_;
  std::map<std::vector<long>, int> numbers_;
  std::map<std::pair<int, std::optional<int>>, Cost> changes_;
  std::map<std::pair<int, int>, std::pair<Cost, std::size_t>> feeders_;
};

}  // namespace

std::vector<int> spread_ranks(Grid grid) {
  // Multiples of the golden ratio fall evenly, and in no pattern.
  constexpr double kGoldenRatio = 0.6180339887;
  std::vector<int> ranks;
  for (int at = 0; at < std::min(grid.size(), kSpreadRanks); ++at)
    ranks.push_back(
        grid.size() <= kSpreadRanks
            ? at
            : static_cast<int>(static_cast<long>(at * kGoldenRatio * grid.size()) % grid.size()));
  return ranks;
}

int fit_layouts(Folding& folding, const Symbols& sizes, const Layouts& layouts) {
  return Fitter(folding, sizes, layouts).run();
}

}  // namespace toroid::cost
