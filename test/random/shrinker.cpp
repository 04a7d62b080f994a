#include "random/shrinker.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "random/arithmetic.h"
#include "random/measure.h"
#include "random/printer.h"
#include "random/spellings.h"

namespace toroid::random {
namespace {

/// Goes through the possible changes of a case, the largest first, and makes the one with a given
/// number.
class Changer {
 public:
  explicit Changer(long number) : left_(number) {}

  /// Returns false if there are fewer changes.
  bool change(Case& subject) {
    Program& program = subject.program;
    drop_one(program.steps);
    in_regions(program, [&](Region& region) { change_block(region.body); });
    change_host(program);
    change_setup(subject.setup);
    in_regions(program, [&](Region& region) { change_expressions(region.body); });
    change_variables(program);
    for (Sizes& sizes : program.sizes)
      for (long& size : sizes) lower(size, 0);
    return left_ < 0;
  }

 private:
  bool is_next() { return left_-- == 0; }

  template <typename T>
  void set(T& part, std::type_identity_t<T> simpler) {
    if (is_next()) part = std::move(simpler);
  }

  template <typename T>
  void lower(T& number, std::type_identity_t<T> least) {
    if (number / 2 > least) set(number, number / 2);
    if (number > least) set(number, number - 1);
  }

  template <typename T>
  void drop_one(std::vector<T>& items) {
    for (std::size_t at = 0; at < items.size(); ++at)
      if (is_next()) items.erase(items.begin() + at);
  }

  template <typename Tree>
  void take_an_operand(Tree& tree) {
    for (std::size_t at = 0; at < tree.operands.size(); ++at) set(tree, tree.operands[at]);
  }

  static void in_regions(Program& program, const std::function<void(Region&)>& visit) {
    for (Step& step : program.steps)
      if (step.kind == Step::Kind::Region) visit(step.region);
  }

  /// A loop gives way to its first iteration.
  static Block inside_of(Statement statement) {
    if (statement.kind == Statement::Kind::Loop || statement.kind == Statement::Kind::Alias)
      for_each_index(statement.body, [&](Index& index) {
        if (index.op == Index::Op::Name && index.name == statement.name)
          index = statement.indices[0];
      });
    llvm::append_range(statement.body, statement.otherwise);
    return statement.body;
  }

  void change_block(Block& block) {
    drop_one(block);
    for (std::size_t at = 0; at < block.size(); ++at)
      if (!block[at].body.empty() && is_next()) {
        const Block inside = inside_of(block[at]);
        block.insert(block.erase(block.begin() + at), inside.begin(), inside.end());
      }
    for (Statement& statement : block) {
      change_block(statement.body);
      change_block(statement.otherwise);
    }
  }

  void change_host(Program& program) {
    drop_one(program.sizes);
    lower(program.rounds, 1);
    set(program.counter_type, "int");
    set(program.has_constant_sizes, false);
    in_regions(program, [&](Region& region) {
      drop_one(region.calls);
      set(region.clauses, "");
      set(region.counters, Region::Counters::InLoops);
    });
  }

  void change_setup(Setup& setup) {
    drop_one(setup.flags);
    drop_one(setup.launches);
    set(setup.uses_clang, false);
    set(setup.tile_side, 0);
    for (Launch& launch : setup.launches) {
      drop_one(launch.settings);
      if (llvm::none_of(launch.settings,
                        [](const std::string& word) { return word.starts_with("TOROID_GRID"); }))
        for (int ranks = 0; ranks < launch.ranks; ++ranks) set(launch.ranks, ranks);
    }
  }

  void change_expressions(Block& block) {
    for_each_statement(block, [&](Statement& statement) {
      set(statement.step, 1);
      set(statement.update, Update::Set);
      if (statement.relation.empty() || statement.values.empty()) return;
      set(statement.indices, {});
      set(statement.values, {});
    });
    for_each_value(block, [&](Value& value) {
      take_an_operand(value);
      set(value, {});
      if (!value.operands.empty()) set(value.op, Value::Op::Blend);
    });
    for_each_index(block, [&](Index& index) {
      take_an_operand(index);
      set(index, number(0));
      lower(index.number, 1);
    });
  }

  void change_variables(Program& program) {
    for (Variable& variable : program.variables) {
      if (variable.spelling != nullptr) set(variable.spelling, &spellings().front());
      set(variable.is_shown, true);
      set(variable.has_odd_values, false);
      if (!variable.is_table) set(variable.type, &element_types().front());
    }
  }

  long left_;
};

}  // namespace

Case shrink(Case failing, const std::function<bool(const Case&)>& fails) {
  const auto text_of = [](const Case& subject) {
    return describe(subject.setup) + print({subject.program}).text;
  };
  // Many changes lead to the same text, or change none of it.
  std::set<std::string> tried{text_of(failing)};
  for (bool has_shrunk = true; std::exchange(has_shrunk, false);)
    for (long number = 0;; ++number) {
      Case simpler = failing;
      if (!Changer(number).change(simpler)) break;
      if (!measure(simpler.program) || !tried.insert(text_of(simpler)).second || !fails(simpler))
        continue;
      failing = std::move(simpler);
      has_shrunk = true;
      --number;
    }
  return failing;
}

}  // namespace toroid::random
