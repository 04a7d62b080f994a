#include "report/survey.h"

#include "emit/code.h"
#include "model/names.h"

namespace toroid {
namespace {

cost::Choice best_of(std::span<const plan::Plan> plans, const Sizes& sizes, int ranks,
                     const Questions& questions, cost::Policy policy) {
  cost::Machine machine = questions.machine;
  machine.ranks = ranks;
  cost::Wishes wishes;
  if (questions.grid && questions.grid->size() == ranks) wishes.grid = questions.grid;
  return cost::rank_choices({.plans = {plans.begin(), plans.end()}}, sizes.symbols, machine, policy,
                            wishes)
      .front();
}

}  // namespace

std::string Sizes::text() const {
  std::vector<std::string> settings;
  settings.reserve(named.size());
  for (const auto& [name, value] : named) settings.push_back(name + " = " + std::to_string(value));
  return join(settings);
}

Sizes sizes_of(const Survey& survey, const std::map<std::string, long>& given, long limit) {
  const isl::set anything = poly::universe(survey.scop->context.ctx(), 0);
  const isl::set typical = anything.intersect_params(survey.scop->typical);
  Sizes sizes{.point = anything.params()};
  for (const std::string& name : survey.region.sizes) {
    const isl::aff size = poly::parameter(anything, name);
    const isl::val usual = typical.max_val(size);
    long value = usual.is_int() ? poly::to_integer(usual) : 0;
    for (const auto& [wanted, own] : given)
      if (wanted == name || unreserved_name(wanted) == name) value = own;
    value = std::min(value, limit);
    sizes.symbols[static_cast<int>(sizes.named.size())] = value;
    sizes.named.emplace_back(name, value);
    sizes.point =
        sizes.point.intersect(isl::pw_aff(size).eq_set(poly::constant(anything, value)).params());
  }
  return sizes;
}

std::optional<std::string> failed_check(const Survey& survey, const Sizes& sizes) {
  for (const Assumption& assumption : survey.scop->assumptions)
    if (!assumption.violation.intersect_params(sizes.point).is_empty()) return assumption.claim;
  return {};
}

cost::Choice shape_for(const Survey& survey, std::size_t candidate, const Sizes& sizes, int ranks,
                       const Questions& questions) {
  cost::Choice choice =
      best_of({&survey.region.plans[candidate], 1}, sizes, ranks, questions, cost::Policy::Always);
  choice.plan = static_cast<int>(candidate);
  return choice;
}

cost::Choice runtime_choice(const Survey& survey, const Sizes& sizes, int ranks,
                            const Questions& questions) {
  return best_of({survey.region.plans.data(), survey.offered}, sizes, ranks, questions,
                 cost::Policy::Auto);
}

}  // namespace toroid
