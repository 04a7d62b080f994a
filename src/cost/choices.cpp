#include "cost/choices.h"

#include <algorithm>
#include <cmath>

namespace toroid::cost {
namespace {

using namespace plan;

/// A later choice must be this much faster to win, since the earlier ones are simpler.
constexpr double kMargin = 0.97;
/// The estimates are rough, and a call must not get slower by leaving rank 0.
constexpr double kDistributionMargin = 0.95;

/// Cyclic blocks are no smaller than this, and each rank gets at least so many.
constexpr long kSmallestBlock = 32;
constexpr long kRounds = 4;

/// The grids that a plan can use.
struct Freedom {
  int dimensions = 0;
  bool is_square = false;
  bool has_layers = false;
  bool turns = false;
};

Freedom freedom_of(const Plan& plan) {
  if (plan.is_farm) return {.dimensions = 1};
  Freedom freedom;
  // Steps and their partners run only along the dimensions of their own phase.
  int most = kGridDimensions;
  for (const Phase& phase : plan.phases) {
    int own = 0;
    for (const Fold& fold : phase.folds) own = std::max(own, fold.dimension + 1);
    for (const long dimension : phase.replicated)
      own = std::max(own, static_cast<int>(dimension) + 1);
    if (!phase.turns.empty()) {
      const Turn& turn = phase.turns.front();
      const bool has_layers =
          std::ranges::count(turn.routes, Route::Kind::Reduce, &Route::kind) > 0;
      own = phase.axes() - (has_layers ? 0 : 1);
      freedom = {freedom.dimensions, freedom.is_square || (turn.needs_square && own == 2),
                 freedom.has_layers || has_layers, true};
    }
    freedom.dimensions = std::max(freedom.dimensions, own);
    if (phase.stepped || !phase.turns.empty()) most = std::min(most, own);
  }
  freedom.dimensions = std::min(freedom.dimensions, most);
  freedom.has_layers = freedom.has_layers && freedom.dimensions == kGridDimensions;
  return freedom;
}

std::vector<int> divisors(int number) {
  std::vector<int> all;
  for (int divisor = 1; divisor <= number / divisor; ++divisor)
    if (number % divisor == 0) all.insert(all.end(), {divisor, number / divisor});
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

std::vector<Grid> grids_of(const Freedom& freedom, int ranks, std::optional<Grid> wish) {
  if (freedom.is_square) {
    const auto side = static_cast<int>(std::sqrt(ranks));
    return {{side, side}};
  }
  if (freedom.dimensions == 1) return {{ranks}};
  if (wish)
    return {freedom.dimensions == 3 ? *wish : Grid{wish->rows, wish->columns * wish->layers}};
  std::vector<Grid> grids;
  for (const int layers : divisors(freedom.dimensions == 3 ? ranks : 1))
    for (const int columns : divisors(ranks / layers)) {
      const Grid grid{ranks / layers / columns, columns, layers};
      // A third dimension pays only where the first two are at least as long. Without layers, a
      // plan that has them is just another plan.
      if (freedom.has_layers ? layers > 1 : layers <= std::min(grid.rows, grid.columns))
        grids.push_back(grid);
    }
  return grids;
}

void keep_fullest(std::vector<Grid>& grids) {
  const auto wide_sides = [](const Grid& grid) {
    return std::ranges::count_if(std::array{grid.rows, grid.columns, grid.layers},
                                 [](int side) { return side > 1; });
  };
  const long most = wide_sides(std::ranges::max(grids, {}, wide_sides));
  std::erase_if(grids, [&](const Grid& grid) { return wide_sides(grid) < most; });
}

/// Where the estimates nearly tie, the first grid wins, and the squarest sends least.
void put_squarest_first(std::vector<Grid>& grids) {
  std::ranges::stable_sort(grids, {},
                           [](const Grid& grid) { return grid.rows + grid.columns + grid.layers; });
}

/// Tries each of a few grids. Of many, it starts at the squarest and goes on to the neighbours of
/// the best so far, which `weigh` returns, for as long as that changes.
void search(std::vector<Grid> grids, const std::function<Grid(Grid)>& weigh) {
  constexpr std::size_t kFew = 16;
  constexpr std::size_t kNeighbours = 5;
  if (grids.size() <= kFew) {
    std::ranges::for_each(grids, weigh);
    return;
  }
  for (Grid best, centre{0}; best != centre && !grids.empty();) {
    centre = best;
    std::ranges::stable_sort(grids, std::greater{}, [&](const Grid& grid) {
      double distance = 0;
      for (int dimension = 0; dimension < kGridDimensions; ++dimension)
        distance += std::pow(std::log2(1.0 * grid.side(dimension) / centre.side(dimension)), 2);
      return distance;
    });
    for (std::size_t tried = 0; tried < kNeighbours && !grids.empty(); ++tried, grids.pop_back())
      best = weigh(grids.back());
  }
}

/// Blocks of about a tile, or 0 if the axes are too short for several rounds.
long cyclic_block(const Folding& folding) {
  long tile = 2 * kSmallestBlock;
  long longest = 0;
  for (int phase = 0; phase < std::ssize(folding.plan().phases); ++phase)
    for (const Fold& fold : folding.plan().phases[phase].folds) {
      const int side = folding.grid().side(fold.dimension);
      if (side == 1) continue;
      tile = std::max(tile, folding.plan().phases[phase].tile[fold.axis]);
      longest =
          std::max(longest, folding.load(phase).range.sides[fold.axis].size() / side / kRounds);
    }
  tile = std::max(tile, longest / kRounds);
  while (tile > longest) tile /= 2;
  return tile < kSmallestBlock ? 0 : tile / kSmallestBlock * kSmallestBlock;
}

/// Along each dimension, the most ranks that `plan` has blocks for. A few more do no harm.
std::array<long, kGridDimensions> useful_sides(const Plan& plan, const Symbols& sizes) {
  constexpr long kFewRanks = 16;
  constexpr std::array kAny{kUnbounded, kUnbounded, kUnbounded};
  if (plan.is_farm || plan.keeps_folds) return kAny;
  std::array most{kFewRanks, kFewRanks, kFewRanks};
  for (const Phase& phase : plan.phases) {
    if (!phase.turns.empty()) return kAny;
    Box used = kNoBox;
    for (const Work& work : phase.work) used = hull(used, bounding_box(work.instances, sizes));
    for (const Fold& fold : phase.folds)
      if (!used.empty)
        most[fold.dimension] = std::max(most[fold.dimension], used.sides[fold.axis].size());
  }
  return most;
}

/// Ranks without a block would only have to be woken.
Grid without_idle_ranks(Grid grid, const std::array<long, kGridDimensions>& most) {
  const auto side = [&](int dimension) {
    return static_cast<int>(std::min<long>(grid.side(dimension), most.at(dimension)));
  };
  return {side(0), side(1), side(2)};
}

bool beats(const Choice& challenger, const Choice& holder) {
  const auto weight = [](const Choice& choice) {
    return choice.estimate.seconds() * (choice.shape.grid.size() == 1 ? kDistributionMargin : 1);
  };
  return weight(challenger) < kMargin * weight(holder);
}

class Chooser {
 public:
  Chooser(const Symbols& sizes, const Machine& machine, const Wishes& wishes, const Pricer& price)
      : sizes_(&sizes), machine_(&machine), wishes_(&wishes), price_(&price) {}

  std::optional<Choice> best_for(const Plan& plan, int position, Policy policy) {
    const Freedom freedom = freedom_of(plan);
    std::optional<Choice> best;
    if (policy != Policy::Always && !plan.is_variant) weigh(best, plan, position, {});
    if (policy == Policy::Never || freedom.dimensions == 0) return best;

    const std::array useful = useful_sides(plan, *sizes_);
    // Fewer ranks are tried for as long as that helps.
    std::optional<Choice> together;
    for (int ranks = machine_->ranks; ranks >= (policy == Policy::Always ? 1 : 2); ranks /= 2) {
      const double before = together ? together->estimate.seconds() : 0;
      std::vector<Grid> grids = grids_of(freedom, ranks, wishes_->grid);
      if (grids.empty()) grids.emplace_back();
      if (plan.keeps_folds) keep_fullest(grids);
      if (plan.keeps_folds || freedom.turns) put_squarest_first(grids);
      search(grids, [&](Grid grid) {
        if (!wishes_->grid) grid = without_idle_ranks(grid, useful);
        const long wished = freedom.turns ? 0 : wishes_->cyclic.value_or(0);
        const long block = weigh(together, plan, position, {grid, wished});
        if (block > 0 && !freedom.turns && !wishes_->cyclic && !plan.keeps_folds)
          weigh(together, plan, position, {grid, block});
        return together->shape.grid;
      });
      if (policy == Policy::Always || wishes_->grid ||
          (together && together->estimate.seconds() == before))
        break;
    }
    return !best || (together && beats(*together, *best)) ? together : best;
  }

 private:
  /// Returns the size of the cyclic blocks that might balance the work better, or 0.
  long weigh(std::optional<Choice>& best, const Plan& plan, int position, Shape shape) {
    Folding folding(plan, *sizes_, shape);
    const Choice choice{
        position, shape,
        *price_ ? (*price_)(folding, *machine_) : estimate(folding, *sizes_, *machine_)};
    if (!best || beats(choice, *best)) best = choice;
    return folding.is_uneven() ? cyclic_block(folding) : 0;
  }

  const Symbols* sizes_;
  const Machine* machine_;
  const Wishes* wishes_;
  const Pricer* price_;
};

}  // namespace

std::vector<Choice> rank_choices(const Region& region, const Symbols& sizes, Machine machine,
                                 Policy policy, const Wishes& wishes, const Pricer& price) {
  if (wishes.memory_bytes) machine.memory_bytes = static_cast<double>(*wishes.memory_bytes);
  Chooser chooser(sizes, machine, wishes, price);
  std::vector<Choice> choices;
  for (int plan = 0; plan < std::ssize(region.plans); ++plan)
    if (const std::optional<Choice> best = chooser.best_for(region.plans[plan], plan, policy))
      choices.insert(
          std::ranges::find_if(choices, [&](const Choice& other) { return beats(*best, other); }),
          *best);
  return choices.empty() ? rank_choices(region, sizes, machine, Policy::Never, wishes, price)
                         : choices;
}

}  // namespace toroid::cost
