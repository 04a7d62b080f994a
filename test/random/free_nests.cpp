#include "random/free_nests.h"

namespace toroid::random {
namespace {

using Kind = Statement::Kind;

class FreeNests {
 public:
  explicit FreeNests(Builder& builder, std::vector<Index> counters = {})
      : builder_(&builder), dice_(&builder.dice()), counters_(std::move(counters)) {}

  Statement loops(long depth) {
    const Index counter = named(std::string(1, static_cast<char>('i' + counters_.size())));
    Statement made = loop(counter, bounds(), {});
    if (dice_->chance(22)) made.step = any_step();
    counters_.push_back(counter);
    if (depth > 1 && dice_->chance(15)) add_statement(made.body);
    if (dice_->chance(4)) made.body.push_back(condition(Kind::Skip));
    for (int part = dice_->chance(depth > 1 ? 12 : 25) ? 2 : 1; part > 0; --part)
      if (depth > 1)
        made.body.push_back(loops(depth - 1));
      else
        add_statement(made.body);
    if (depth > 1 && dice_->chance(10)) add_statement(made.body);
    counters_.pop_back();
    return made;
  }

  long any_step() { return dice_->pick({-1, -1, -1, -2, 2, 2, 3}); }

  Statement condition(Kind kind) {
    Statement made{.kind = kind};
    const long tests = dice_->below(10);
    if (tests < 6) {
      made.relation = dice_->pick({"<", ">", "==", "!=", "<=", ">="});
      const Index counter = any_counter();
      made.indices =
          dice_->chance(25)
              ? std::vector{by(Index::Op::Modulo, counter), number(1)}
              : std::vector{counter, dice_->pick({any_counter(), number(2), builder_->size() - 2})};
    }
    if (tests > 4) made.values = {element(false), {}};
    return made;
  }

  Index subscript() {
    using enum Index::Op;
    if (dice_->chance(6)) return dice_->pick({number(0), number(1), builder_->size()});
    Index counter = any_counter();
    if (dice_->chance(60)) return counter;
    if (dice_->chance(55)) return counter + dice_->pick({1, -1, 2, -3});
    const Index size = builder_->size();
    return dice_->pick(
        {size - counter, by(Modulo, counter), by(Divide, counter), by(Multiply, counter),
         counter + any_counter(), counter - any_counter(), combine(Least, counter + 1, size),
         combine(Greatest, counter - 1, number(0)), combine(Modulo, counter + 1, size)});
  }

 private:
  Index any_counter() { return counters_.empty() ? number(1) : dice_->pick(counters_); }

  Index by(Index::Op op, const Index& left) {
    return combine(op, left, number(dice_->pick({2, 2, 3})));
  }

  std::vector<Index> bounds() {
    const Index first = number(dice_->pick({0, 0, 1}));
    const Index size = counters_.size() < 2 ? builder_->size() : named("q");
    if (counters_.empty() || dice_->chance(70))
      return {first,
              dice_->chance(6) ? by(Index::Op::Divide, size) : size - dice_->pick({0, 0, 1})};
    const Index outer = any_counter();
    return dice_->pick<std::vector<Index>>({{outer, size},
                                            {outer + 1, size},
                                            {first, outer},
                                            {first, combine(Index::Op::Least, outer + 1, size)},
                                            {combine(Index::Op::Greatest, outer - 2, first),
                                             combine(Index::Op::Least, outer + 3, size)}});
  }

  /// Mostly near the counters, in their order, as in real code.
  Value element(bool is_target) {
    const int depth = static_cast<int>(counters_.size());
    const int rank = dice_->chance(is_target ? 80 : 60) ? std::min(depth, 3) : dice_->pick({1, 2});
    const bool is_near = rank <= depth && dice_->chance(is_target ? 82 : 60);
    std::vector<Index> subscripts;
    subscripts.reserve(rank);
    for (int at = depth - rank; at < depth; ++at)
      subscripts.push_back(is_near ? counters_[at] + (is_target ? 0 : dice_->pick({0, 0, 0, -1, 1}))
                                   : subscript());
    if (!is_target && rank > 0 && dice_->chance(3))
      subscripts.back() = builder_->lookup(subscripts.back());
    return load(builder_->variable(rank), subscripts);
  }

  Value leaf() {
    if (dice_->chance(8)) return {.op = Value::Op::OfIndex, .indices = {subscript()}};
    return dice_->chance(8) ? load(builder_->variable(0)) : element(false);
  }

  Value expression() { return dice_->chance(25) ? leaf() : builder_->join({leaf(), leaf()}); }

  Statement assignment(const Value& value) {
    const Update how = dice_->chance(12) ? builder_->reduction()
                                         : dice_->pick({Update::Set, Update::Set, Update::Relax});
    return update(how, {element(true), value});
  }

  Statement statement() {
    const long kind = dice_->below(100);
    if (kind < 58) return assignment(expression());
    if (kind < 66) {
      const Update how = dice_->chance(75) ? builder_->reduction() : Update::Set;
      return update(how, {load(builder_->variable(0)), expression()});
    }
    if (kind < 76) {
      const std::string name = builder_->temporary();
      const Value first = expression();
      return let(name, first, {assignment(builder_->join({load(name), leaf()}))});
    }
    if (kind < 80) {
      Statement alias{.kind = Kind::Alias, .name = "at", .indices = {subscript()}};
      alias.body = {assignment(load(builder_->variable(1), {named(alias.name)}))};
      return alias;
    }
    Statement branch = condition(Kind::If);
    branch.body = {assignment(expression())};
    if (dice_->chance(35)) branch.otherwise = {assignment(leaf())};
    return branch;
  }

  void add_statement(Block& block) {
    if (dice_->chance(92)) return block.push_back(statement());
    const Value scalar = load(builder_->variable(0));
    block.push_back(update(Update::Set, {scalar, expression()}));
    block.push_back(assignment(builder_->join({scalar, leaf()})));
  }

  Builder* builder_;
  Dice* dice_;
  std::vector<Index> counters_;
};

}  // namespace

Block free_nest(Builder& builder) {
  return {FreeNests(builder).loops(builder.dice().pick({1, 2, 2, 2, 2, 2, 3}))};
}

void disturb(Builder& builder, Block& block) {
  Dice& dice = builder.dice();
  std::vector<Index> counters;
  Statement* place = &block[dice.below(block.size())];
  for (; !place->body.empty() && dice.chance(85);
       place = &place->body[dice.below(place->body.size())])
    if (place->kind == Kind::Loop) counters.push_back(named(place->name));
  FreeNests nests(builder, counters);
  if (place->kind == Kind::Loop) {
    place->step = nests.any_step();
  } else if (dice.chance(50)) {
    Statement branch = nests.condition(Kind::If);
    branch.body = {*place};
    *place = branch;
  } else {
    Value* value = &place->values[dice.below(place->values.size())];
    while (!value->operands.empty()) value = &value->operands[dice.below(2)];
    if (!value->indices.empty())
      value->indices[dice.below(value->indices.size())] = nests.subscript();
  }
}

}  // namespace toroid::random
