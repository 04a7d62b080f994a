#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

constexpr const char* kCountedLoop = "write the loop as 'for (i = first; i < end; i += constant)'";

/// Looks through the conversions that keep all the bits of a `counter`.
ExprPtr without_casts(ExprPtr expr, Type counter) {
  while (expr->op == Op::Cast && is_integer(expr->operands[0]->type) && expr->type != Type::Bool &&
         size_in_bytes(expr->type) >= size_in_bytes(counter))
    expr = expr->operands[0];
  return expr;
}

/// The constant that `update` adds to its target.
std::optional<std::int64_t> step_of(const Node& update) {
  if (update.kind != Node::Kind::Assign || !update.target->operands.empty() ||
      !is_integer(update.target->type))
    return {};
  const Type type = update.target->type;
  const ExprPtr sum = without_casts(update.value, type);
  if (sum->op != Op::Add && sum->op != Op::Subtract) return {};
  ExprPtr counter = without_casts(sum->operands[0], type);
  ExprPtr amount = without_casts(sum->operands[1], type);
  if (sum->op == Op::Add && counter->op == Op::Integer) std::swap(counter, amount);
  if (!same(counter, update.target) || amount->op != Op::Integer || amount->id == 0) return {};
  return sum->op == Op::Add ? amount->id : -amount->id;
}

/// How far an increment has moved a pointer from `start` to `end`, if that is a constant.
std::optional<std::int64_t> elements_between(const Place& start, const Place& end) {
  if (start.choice != end.choice || start.root != end.root || start.local != end.local ||
      start.at_element != end.at_element || start.levels.size() != end.levels.size())
    return {};
  std::int64_t elements = 0;
  for (const auto [from, to] : llvm::zip(start.levels, end.levels)) {
    if (from.offset != to.offset || from.indices.size() != to.indices.size()) return {};
    for (const auto [old, next] : llvm::zip(from.indices, to.indices)) {
      if (same(old.value, next.value)) continue;
      const ExprPtr& sum = next.value;
      if (!start.at_element || &from != &start.levels.back() || &old != &from.indices.back())
        return {};
      if (old.value->op == Op::Integer && sum->op == Op::Integer)
        elements = sum->id - old.value->id;
      else if (sum->op == Op::Add && same(sum->operands[0], old.value) &&
               sum->operands[1]->op == Op::Integer)
        elements = sum->operands[1]->id;
      else
        return {};
    }
  }
  return elements;
}

/// The `i--` and the constant of a condition `i-- > constant` or `i--`.
std::pair<const clang::UnaryOperator*, std::int64_t> countdown(const clang::ASTContext& context,
                                                               const clang::Expr* condition) {
  condition = condition->IgnoreParenImpCasts();
  std::int64_t lowest = 0;
  if (const auto* test = llvm::dyn_cast<clang::BinaryOperator>(condition)) {
    const auto bound = test->getRHS()->getIntegerConstantExpr(context);
    if (test->getOpcode() != clang::BO_GT || !bound || bound->isNegative()) return {};
    lowest = bound->getExtValue();
    condition = test->getLHS()->IgnoreParenImpCasts();
  }
  const auto* decrement = llvm::dyn_cast<clang::UnaryOperator>(condition);
  const bool matches = decrement != nullptr && decrement->getOpcode() == clang::UO_PostDec &&
                       decrement->getType()->isIntegerType();
  return {matches ? decrement : nullptr, lowest};
}

}  // namespace

void Reader::run_for(const clang::ForStmt& loop) {
  if (loop.getCond() == nullptr || loop.getConditionVariable() != nullptr)
    refuse("the loop has no plain condition", kCountedLoop);
  if (loop.getInit() != nullptr) run(loop.getInit());
  if (loop.getInc() == nullptr)
    run_countdown(loop);
  else
    run_stepped_loop(loop.getCond(), loop.getInc(), loop.getBody());
}

void Reader::run_stepped_loop(const clang::Expr* test, const clang::Expr* increment,
                              Statements body) {
  const Steps steps = steps_of(increment);
  if (steps.integers.size() != 1 || !steps.pointers.empty()) {
    run_in_step(steps, test, body);
    return;
  }
  const auto& [counter, step] = steps.integers.front();
  Node counted{Node::Kind::For, here(), counter, counter, nullptr, step};
  if (!output_->empty() && output_->back().kind == Node::Kind::Assign &&
      same(output_->back().target, counter)) {
    counted.value = output_->back().value;
    output_->pop_back();
  }
  finish_loop(counted, test, body);
}

/// `for (i = n; i-- > 0;)` is `for (k = n - 1; k >= 0; --k) { i = k; ... } i = -1`.
void Reader::run_countdown(const clang::ForStmt& loop) {
  const auto [decrement, lowest] = countdown(*context_, loop.getCond());
  if (decrement == nullptr) refuse("the loop has no increment", kCountedLoop);
  const Place place = lvalue(decrement->getSubExpr());
  const ExprPtr index = load(place, decrement->getType());
  const ExprPtr first = add_indices(snapshot(cast(Type::Int64, index)), integer(-1));
  const ExprPtr counter = table_.load(new_local(place.name), Type::Int64);
  const auto is_in_range = [&, least = integer(lowest)](const ExprPtr& value) {
    return make(Op::GreaterEqual, Type::Bool, {value, least});
  };
  finish_loop({Node::Kind::For, here(), counter, first, is_in_range(counter), -1,
               recorded([&] { store(place, cast(index->type, counter)); })},
              nullptr, loop.getBody());
  store(place, cast(index->type, make(Op::Select, Type::Int64,
                                      {is_in_range(first), integer(lowest - 1), first})));
}

void Reader::run_range_for(const clang::CXXForRangeStmt& loop) {
  if (loop.getInit() != nullptr) run(loop.getInit());
  run({loop.getRangeStmt(), loop.getBeginStmt(), loop.getEndStmt()});
  run_stepped_loop(loop.getCond(), loop.getInc(), {loop.getLoopVarStmt(), loop.getBody()});
}

/// A trial run of the increment shows what moves, and how far.
Reader::Steps Reader::steps_of(const clang::Expr* increment) {
  const auto before = held_pointers_;
  const Block updates = recorded([&] {
    const Setting allow(pointers_may_move_, true);
    run_effect(increment);
  });
  const auto after = std::exchange(held_pointers_, before);

  Steps steps;
  const std::string not_stepped = "the loop does not step an integer by a constant";
  if (assigned_in(updates).size() < updates.size()) refuse(not_stepped, kCountedLoop);
  for (const Node& update : updates) {
    const std::optional<std::int64_t> step = step_of(update);
    if (!step) refuse(not_stepped, kCountedLoop);
    steps.integers.emplace_back(update.target, *step);
  }
  for (const auto& [pointer, start] : before) {
    const Place& end = after.at(pointer);
    const std::optional<std::int64_t> step = elements_between(start, end);
    if (!step) refuse("the loop does not step a pointer by a constant", kCountedLoop);
    if (*step == 0) continue;
    // The next iteration of an outer loop would go on from where this loop stops.
    if (table_.loop_depth_of(pointer.first) < loop_depth_) refuse_moving_pointer();
    steps.pointers.emplace_back(pointer, *step);
  }
  if (steps.integers.empty() && steps.pointers.empty()) refuse(not_stepped, kCountedLoop);
  return steps;
}

/// A loop over pointers, or over several counters, gets a count of its steps. All that it moves is
/// a function of that count, inside the loop and after it.
void Reader::run_in_step(const Steps& steps, const clang::Expr* test, Statements body) {
  Node loop = loop_of_steps();
  const auto times = [count = loop.target](std::int64_t step) {
    return step == 1 ? count : make(Op::Multiply, Type::Int64, {integer(step), count});
  };
  for (const auto& [pointer, step] : steps.pointers) {
    held_pointers_[pointer] = moved(held_pointers_.at(pointer), times(step));
    stepped_pointers_.push_back(pointer);
  }
  Block updates;
  for (const auto& [counter, step] : steps.integers)
    updates.push_back(assignment(
        here(), counter,
        cast(counter->type, add_indices(cast(Type::Int64, snapshot(counter)), times(step)))));
  loop.body = updates;
  finish_loop(loop, test, body);

  Node& made = output_->back();
  for (const Node& update : updates)
    made.condition = rewrite(made.condition, [&](const ExprPtr& node) {
      return same(node, update.target) ? update.value : node;
    });
  llvm::append_range(*output_, updates);
}

/// `for (k = 0; ; ++k)`, with a new k.
Node Reader::loop_of_steps() {
  const ExprPtr count = table_.load(new_local("k"), Type::Int64);
  return {Node::Kind::For, here(), count, integer(0), nullptr, 1};
}

/// Adds `loop`, with its condition (unless it has one) and the rest of its body. What the body
/// assigns so far are counters too.
void Reader::finish_loop(Node loop, const clang::Expr* test, Statements body) {
  Block setup;
  if (test != nullptr) setup = recorded([&] { loop.condition = condition(test); });
  Block rest = recorded([&] {
    const Setting deeper(loop_depth_, loop_depth_ + 1);
    settled_.insert(loop.target->id);
    run(body);
    settled_.erase(loop.target->id);
  });
  std::set<std::int64_t> changing = assigned_in(rest);
  std::set<std::int64_t> counters = assigned_in(loop.body);
  counters.insert(loop.target->id);
  for (const std::int64_t counter : counters)
    if (!changing.insert(counter).second)
      refuse("the loop body changes the loop's counter", kCountedLoop);
  std::ranges::move(rest, std::back_inserter(loop.body));
  if (llvm::any_of(loaded_in(setup), [&](std::int64_t id) { return changing.contains(id); }))
    refuse("the loop's condition is too involved", "compute the bound before the loop");
  output_->insert(output_->end(), setup.begin(), setup.end());
  output_->push_back(std::move(loop));
}

}  // namespace toroid::frontend
