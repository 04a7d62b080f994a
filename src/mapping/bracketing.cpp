#include "mapping/bracketing.h"

#include <algorithm>

#include "mapping/turns.h"

namespace toroid {
namespace {

/// The best plan for a product of some length that ends up with each pattern.
using Plans = std::map<poly::Matrix, ChainPlan>;

/// The best plan that gives `pattern`, with one more redistribution if that is needed.
ChainPlan plan_for(const Plans& plans, const poly::Matrix& pattern) {
  ChainPlan best = std::ranges::min_element(plans, {}, [](const auto& entry) {
                     return entry.second.redistributions;
                   })->second;
  ++best.redistributions;
  const auto direct = plans.find(pattern);
  return direct != plans.end() && direct->second.redistributions <= best.redistributions
             ? direct->second
             : best;
}

}  // namespace

ChainPlan plan_chain(int matrices) {
  const poly::Matrix unskewed{{1, 0}, {0, 1}};
  const std::vector<plan::Turn> turns =
      product_turns({{1}, {0}, {2, true}}, true, true).at("cannon");
  std::vector<Plans> by_length{{}, {{unskewed, {}}}};
  for (int length = 2; length <= matrices; ++length) {
    Plans plans;
    for (int left = length - 1; left > 0; --left)
      for (const plan::Turn& turn : turns) {
        // The right operand's axes are (columns, sum), and its subscripts the other way round.
        const ChainPlan first = plan_for(by_length[left], turn.routes[0].pattern);
        const ChainPlan second = plan_for(by_length[length - left],
                                          poly::multiply(turn.routes[1].pattern, {{0, 1}, {1, 0}}));
        const ChainPlan both{{length, {first.bracketing, second.bracketing}},
                             first.redistributions + second.redistributions};
        ChainPlan& known = plans.try_emplace(turn.routes[2].pattern, both).first->second;
        if (both.redistributions < known.redistributions) known = both;
      }
    by_length.push_back(plans);
  }
  return plan_for(by_length[matrices], unskewed);
}

}  // namespace toroid
