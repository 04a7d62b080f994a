#include "random/measure.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "random/arithmetic.h"
#include "random/spellings.h"

namespace toroid::random {
namespace {

struct Invalid {};

void require(bool condition) {
  if (!condition) throw Invalid{};
}

struct Range {
  long low = 0;
  long high = 0;

  void include(const Range& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// What is known at one place of a region.
struct Scope {
  std::map<std::string, Range> names;
  std::map<std::string, double> trips;
  std::set<std::string> temporaries;
  /// 0 in a loop that never runs.
  double instances = 1;
};

/// Several sums of so many products of small values still fit in an int.
constexpr double kMostProducts = 2500;

double updates_of_one_element(const Value& target, Scope scope) {
  for (const Index& subscript : target.indices)
    if (const auto trips = scope.trips.extract(subscript.name))
      scope.instances /= std::max(1.0, trips.mapped());
  return scope.instances;
}

struct Reach {
  std::vector<Range> sides;
  bool is_written = false;
  bool grows = false;
};

class Measurer {
 public:
  explicit Measurer(const Program& program) : program_(&program) {}

  Measures run() {
    require(program_->rounds > 0 && !program_->sizes.empty() &&
            (!program_->has_constant_sizes || program_->sizes.size() == 1));
    for (const Sizes& sizes : program_->sizes)
      for (const Step& step : program_->steps) add_step(step, sizes);
    for (const auto& [name, reach] : reaches_) {
      const Variable& variable = program_->variable(name);
      require(variable.spelling == nullptr ||
              variable.spelling->suits(program_->language, *variable.type, variable.rank));
      add_usage(variable, is_mixed_ ? among_alike(variable) : reach);
    }
    return measures_;
  }

 private:
  Reach& reach_of(const std::string& name) {
    Reach& reach = reaches_[name];
    reach.sides.resize(program_->variable(name).rank);
    return reach;
  }

  Reach among_alike(const Variable& variable) {
    Reach all = reaches_.at(variable.name);
    for (const auto& [name, reach] : reaches_) {
      if (!are_alike(variable, program_->variable(name))) continue;
      for (auto [side, other] : llvm::zip_equal(all.sides, reach.sides)) side.include(other);
      all.is_written = all.is_written || reach.is_written;
      all.grows = all.grows || reach.grows;
    }
    return all;
  }

  void add_usage(const Variable& variable, const Reach& reach) {
    Usage usage{.is_written = reach.is_written, .grows = reach.grows};
    double elements = 1;
    for (const Range& side : reach.sides) {
      usage.shifts.push_back(-side.low);
      usage.extents.push_back(side.high - side.low + (is_shifted_ ? 2 : 1));
      elements *= static_cast<double>(usage.extents.back());
    }
    measures_.elements += elements;
    measures_.usages[variable.name] = usage;
  }

  void mix(const std::string& first, const std::string& second) {
    require(are_alike(program_->variable(first), program_->variable(second)));
    reach_of(first);
    reach_of(second);
    is_mixed_ = true;
  }

  void add_step(const Step& step, const Sizes& sizes) {
    for (const std::string& name : step.variables) reach_of(name);
    if (step.kind == Step::Kind::Swap) mix(step.variables.at(0), step.variables.at(1));
    if (step.kind != Step::Kind::Region) return;
    for (const Call& call : step.region.calls.empty() ? std::vector<Call>(1) : step.region.calls) {
      if (!call.replaced.empty()) mix(call.replaced, call.replacement);
      require(!call.is_shifted ||
              (!call.replaced.empty() &&
               program_->variable(call.replaced).spelling->handle == Spelling::Handle::Pointer));
      require(!call.swaps_sizes || !program_->has_constant_sizes);
      is_shifted_ = is_shifted_ || call.is_shifted;
      Scope scope{.instances = static_cast<double>(program_->rounds)};
      for (const auto [name, size] : llvm::zip_equal(kSizeNames, sizes))
        scope.names[name] = {size, size};
      if (call.swaps_sizes) std::swap(scope.names["n"], scope.names["m"]);
      add_block(step.region.body, scope);
    }
  }

  void add_block(const Block& block, const Scope& scope) {
    for (const Statement& statement : block) add_statement(statement, scope);
  }

  void add_statement(const Statement& statement, Scope scope) {
    using enum Statement::Kind;
    const std::vector<Range> ranges = ranges_of(statement.indices, scope);
    for (const Value& value : statement.values) add_value(value, scope);
    if (statement.kind == Update) {
      const Value& target = statement.values.front();
      require(target.op == Value::Op::Load && !program_->variable(target.variable).is_table);
      Reach& reach = reach_of(target.variable);
      reach.is_written = true;
      reach.grows = reach.grows || grows(statement.update);
      measures_.instances += scope.instances;
      if (statement.update >= random::Update::AddProduct &&
          program_->variable(target.variable).type->family == Family::Bounded)
        require(updates_of_one_element(target, scope) <= kMostProducts);
    } else if (statement.kind == Loop) {
      require(!program_->has_unsigned_counters() || statement.step >= -1);
      const Range counter{ranges[0].low, ranges[1].high - 1};
      require(scope.names.try_emplace(statement.name, counter).second);
      scope.instances *= scope.trips[statement.name] =
          static_cast<double>(std::max(0L, counter.high - counter.low + 1));
    } else if (statement.kind == Alias) {
      require(scope.names.try_emplace(statement.name, ranges[0]).second);
    } else if (statement.kind == Let) {
      require(scope.temporaries.insert(statement.name).second);
      reach_of(statement.name).is_written = true;
    } else {
      require((!ranges.empty() || !statement.values.empty()) &&
              (statement.kind == If || !scope.trips.empty()));
    }
    add_block(statement.body, scope);
    add_block(statement.otherwise, scope);
  }

  void add_access(const std::string& name, const std::vector<Range>& subscripts,
                  const Scope& scope) {
    require(program_->variable(name).spelling != nullptr || scope.temporaries.contains(name));
    for (auto [side, subscript] : llvm::zip_equal(reach_of(name).sides, subscripts))
      if (scope.instances > 0) side.include(subscript);
  }

  void add_value(const Value& value, const Scope& scope) {
    const std::vector<Range> ranges = ranges_of(value.indices, scope);
    if (value.op == Value::Op::Load) add_access(value.variable, ranges, scope);
    for (const Value& operand : value.operands) add_value(operand, scope);
  }

  std::vector<Range> ranges_of(const std::vector<Index>& indices, const Scope& scope) {
    std::vector<Range> ranges;
    for (const Index& index : indices) {
      ranges.push_back(range_of(index, scope));
      require(ranges.back().low >= 0 || scope.instances == 0 || !program_->has_unsigned_counters());
    }
    return ranges;
  }

  Range range_of(const Index& index, const Scope& scope) {
    using enum Index::Op;
    const std::vector<Range> operands = ranges_of(index.operands, scope);
    if (index.op == Number) return {index.number, index.number};
    if (index.op == Name) {
      require(scope.names.contains(index.name));
      return scope.names.at(index.name);
    }
    if (index.op == Lookup) {
      add_access(index.name, operands, scope);
      return {0, kTableValues - 1};
    }
    const auto [left, right] = std::pair(operands[0], operands[1]);
    if (index.op == Multiply || index.op == Divide)
      require(index.operands[1].op == Number && right.low > 0);
    if (index.op == Modulo) require(right.low > 0 || scope.instances == 0);
    switch (index.op) {
      case Add: return {left.low + right.low, left.high + right.high};
      case Subtract: return {left.low - right.high, left.high - right.low};
      case Multiply: return {left.low * right.low, left.high * right.low};
      case Divide: return {left.low / right.low, left.high / right.low};
      case Modulo:
        return {std::max(std::min(left.low, 0L), 1 - right.high),
                std::min(std::max(left.high, 0L), right.high - 1)};
      case Least: return {std::min(left.low, right.low), std::min(left.high, right.high)};
      default: return {std::max(left.low, right.low), std::max(left.high, right.high)};
    }
  }

  const Program* program_;
  std::map<std::string, Reach> reaches_;
  /// Variables that are alike may stand for each other, perhaps a row further on.
  bool is_mixed_ = false;
  bool is_shifted_ = false;
  Measures measures_;
};

}  // namespace

std::optional<Measures> measure(const Program& program) {
  try {
    return Measurer(program).run();
  } catch (const Invalid&) {
    return {};
  }
}

}  // namespace toroid::random
