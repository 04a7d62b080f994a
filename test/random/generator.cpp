#include "random/generator.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "emit/code.h"
#include "random/free_nests.h"
#include "random/measure.h"
#include "random/printer.h"
#include "random/shapes.h"
#include "random/spellings.h"

namespace toroid::random {
namespace {

/// These keep a run within tens of milliseconds, and local arrays within the stack.
constexpr double kMostInstances = 3e6;
constexpr double kMostElements = 2e5;

std::vector<std::string> arrays_in(const Program& program, Block block) {
  std::set<std::string> names;
  for_each_value(block, [&](const Value& value) {
    if (value.op == Value::Op::Load && program.variable(value.variable).rank > 0)
      names.insert(value.variable);
  });
  return {names.begin(), names.end()};
}

class Generator {
 public:
  Generator(unsigned seed, Language language, unsigned attempt)
      : dice_({seed, attempt}), program_{seed, language} {}

  std::optional<Program> any(bool is_large) {
    const bool has_scope = dice_.chance(22);
    program_.rounds = has_scope ? dice_.pick({2, 3, 4}) : 1;
    program_.has_constant_sizes = dice_.chance(10);
    for (int count = has_scope ? dice_.pick({1, 2, 2}) : dice_.pick({1, 1, 1, 1, 1, 2}); count > 0;
         --count) {
      add_region(has_scope ? 0 : 22);
      if (has_scope) add_host_steps();
    }
    for (Step& step : program_.steps)
      if (step.kind == Step::Kind::Region) {
        choose_calls(step.region);
        if (dice_.chance(9)) step.region.clauses = clauses(step.region);
      }
    if (!choose_sizes(is_large)) return {};
    program_.counter_type =
        dice_.pick({"int", "int", "int", "int", "long", "short", "unsigned", "size_t"});
    if (!measure(program_)) program_.counter_type = "long";
    return program_;
  }

  std::optional<Program> simple() {
    add_region(35);
    program_.steps[0].region.calls.emplace_back();
    program_.sizes = {{dice_.between(4, 12), dice_.between(0, 12), dice_.between(1, 4)}};
    return measure(program_) ? std::optional(program_) : std::nullopt;
  }

 private:
  void add_region(int percent_with_two_nests) {
    Region region{.counters = dice_.pick({Region::Counters::InLoops, Region::Counters::InLoops,
                                          Region::Counters::InLoops, Region::Counters::Before,
                                          Region::Counters::UsedAfter})};
    for (int count = dice_.chance(percent_with_two_nests) ? 2 : 1; count > 0; --count) {
      const bool is_free = dice_.chance(45);
      Block nest = is_free ? free_nest(builder_) : known_shape(builder_);
      if (!is_free && dice_.chance(25)) disturb(builder_, nest);
      llvm::append_range(region.body, nest);
    }
    program_.steps.push_back({.region = region});
  }

  /// One of the region's arrays and one that is like it, or nothing.
  std::vector<std::string> pair_in(const Region& region) {
    std::vector<std::vector<std::string>> pairs;
    for (const std::string& name : arrays_in(program_, region.body))
      for (const Variable& other : program_.variables)
        if (other.name != name && are_alike(program_.variable(name), other))
          pairs.push_back({name, other.name});
    return pairs.empty() ? std::vector<std::string>() : dice_.pick(pairs);
  }

  void add_host_steps() {
    using enum Step::Kind;
    const std::vector<std::string> pair = pair_in(program_.steps.back().region);
    const std::vector<std::string> arrays = arrays_in(program_, program_.steps.back().region.body);
    if (!pair.empty() && dice_.chance(65)) program_.steps.push_back({Swap, {}, pair});
    if (!arrays.empty() && dice_.chance(50))
      program_.steps.push_back(
          {dice_.pick({ReadElement, WriteElement, ReadAllOnce}), {}, {dice_.pick(arrays)}});
  }

  void choose_calls(Region& region) {
    if (dice_.chance(30)) return;
    region.calls.emplace_back();
    if (!program_.has_constant_sizes && dice_.chance(12))
      region.calls.push_back({.swaps_sizes = true});
    if (const std::vector<std::string> pair = pair_in(region); !pair.empty() && dice_.chance(25))
      region.calls.push_back(
          {.replaced = pair[0],
           .replacement = pair[1],
           .is_shifted = program_.variable(pair[0]).spelling->handle == Spelling::Handle::Pointer &&
                         dice_.chance(50)});
  }

  std::string clauses(const Region& region) {
    if (dice_.chance(55)) return random_layouts(program_, region);
    const std::string cut =
        dice_.pick({"systolic", "diagonal", "orthogonal", "rectangular", "temporal"});
    return "strategy(" + cut + ")" +
           dice_.pick({"", "", " fold(cyclic)", " fold(block-cyclic(3))"});
  }

  /// Adds `sizes`, made smaller as far as needed.
  bool add_sizes(Sizes sizes) {
    for (program_.sizes.push_back(sizes);; program_.sizes.back() = sizes) {
      const std::optional<Measures> measures = measure(program_);
      if (measures && measures->instances <= kMostInstances && measures->elements <= kMostElements)
        return true;
      if (std::ranges::max(sizes) < 8) break;
      long& size = sizes.at(dice_.below(sizes.size()));
      size = size < 8 ? size : size * 3 / 4;
    }
    program_.sizes.pop_back();
    return false;
  }

  /// The large ones pass the borders of vectors, register tiles, cache tiles and passes.
  bool choose_sizes(bool is_large) {
    const bool is_steered =
        llvm::any_of(program_.steps, [](const Step& step) { return !step.region.clauses.empty(); });
    Sizes usual{dice_.between(5, 40), dice_.between(5, 40), dice_.between(1, dice_.pick({5, 12}))};
    if (dice_.chance(12)) usual.at(dice_.below(2)) += 60;
    if (is_large && !is_steered && dice_.chance(75))
      usual = {dice_.between(30, dice_.pick({140, 300, 2500, 12000})),
               dice_.between(30, dice_.pick({140, 300, 1100})),
               dice_.between(2, dice_.pick({9, 40, 300}))};
    if (!add_sizes(usual)) return false;
    if (!program_.has_constant_sizes)
      add_sizes({dice_.between(0, 7), dice_.between(0, 7), dice_.between(0, 3)});
    return true;
  }

  Dice dice_;
  Program program_;
  Builder builder_{dice_, program_};
};

}  // namespace

Program generate(unsigned seed, const Setup& setup) {
  for (unsigned attempt = 0;; ++attempt)
    if (std::optional<Program> program =
            Generator(seed, setup.language, attempt).any(setup.is_large))
      return *program;
}

Program generate_simple(unsigned seed) {
  for (unsigned attempt = 0;; ++attempt)
    if (std::optional<Program> program = Generator(seed, Language::C, attempt).simple())
      return *program;
}

std::string random_layouts(const Program& program, const Region& region) {
  Dice dice({program.seed});
  std::vector<std::string> clauses;
  for (const std::string& name : arrays_in(program, region.body)) {
    const Variable& array = program.variable(name);
    // Which subscripts a flat array or a member has is toroid's own finding.
    if (array.spelling->element != "$a$at" || (!clauses.empty() && dice.chance(25))) continue;
    std::vector<std::string> spreads(array.rank);
    for (std::string& spread : spreads)
      spread = dice.pick(
          {"block", "block", "block", "whole", "whole", "cyclic", "block-cyclic(3)", "replicated"});
    clauses.push_back("layout(" + name_in_source(program, array) + ": " + join(spreads) + ")");
  }
  if (!clauses.empty() && dice.chance(35)) clauses.emplace_back("strategy(as-written)");
  return join(clauses, " ");
}

}  // namespace toroid::random
