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

bool moves_pointer(const clang::Expr* increment) {
  const auto* update = llvm::dyn_cast<clang::BinaryOperator>(unwrapped(increment));
  return (update == nullptr || !update->isCommaOp()) && !increment->getType()->isArithmeticType();
}

}  // namespace

void Reader::run_for(const clang::ForStmt& loop) {
  if (loop.getCond() == nullptr || loop.getConditionVariable() != nullptr)
    refuse("the loop has no plain condition", kCountedLoop);
  if (loop.getInit() != nullptr) run(loop.getInit());
  if (loop.getInc() != nullptr && moves_pointer(loop.getInc())) {
    run_pointer_loop(loop.getCond(), loop.getInc(), loop.getBody());
    return;
  }

  if (loop.getInc() == nullptr) {
    run_countdown(loop);
    return;
  }

  Node counted{.kind = Node::Kind::For, .location = here()};
  const Block update = recorded([&] { run_effect(loop.getInc()); });
  const auto stride = update.size() == 1 ? step_of(update.front()) : std::nullopt;
  if (!stride) refuse("the loop does not step one integer by a constant", kCountedLoop);
  counted.target = update.front().target;
  counted.step = *stride;
  counted.value = counted.target;
  if (!output_->empty() && output_->back().kind == Node::Kind::Assign &&
      same(output_->back().target, counted.target)) {
    counted.value = output_->back().value;
    output_->pop_back();
  }
  finish_loop(counted, loop.getCond(), loop.getBody());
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
  const Block& body = output_->back().body;
  if (assigned_in(Block(body.begin() + 1, body.end())).contains(index->id))
    refuse("the loop body changes the loop's counter", kCountedLoop);
  store(place, cast(index->type, make(Op::Select, Type::Int64,
                                      {is_in_range(first), integer(lowest - 1), first})));
}

void Reader::run_range_for(const clang::CXXForRangeStmt& loop) {
  if (loop.getInit() != nullptr) run(loop.getInit());
  run({loop.getRangeStmt(), loop.getBeginStmt(), loop.getEndStmt()});
  run_pointer_loop(loop.getCond(), loop.getInc(), {loop.getLoopVarStmt(), loop.getBody()});
}

/// A loop over a pointer or an iterator becomes a count of its steps. A trial run of the increment
/// shows which pointer moves, and how far.
void Reader::run_pointer_loop(const clang::Expr* condition, const clang::Expr* increment,
                              Statements body) {
  const auto before = held_pointers_;
  Block effects = recorded([&] {
    const Setting allow(pointers_may_move_, true);
    run_effect(increment);
  });
  const auto after = std::exchange(held_pointers_, before);

  Node loop{.kind = Node::Kind::For, .location = here(), .value = integer(0)};
  loop.target = table_.load(new_local("k"), Type::Int64);
  const std::string not_stepped = "the loop does not step one pointer by one element";
  std::vector<std::pair<int, std::int64_t>> moving;
  for (const auto& [key, start] : before) {
    if (start.choice != after.at(key).choice) refuse(not_stepped, kCountedLoop);
    if (!start.at_element) continue;
    const ExprPtr& from = start.levels.back().indices.back().value;
    const ExprPtr& to = after.at(key).levels.back().indices.back().value;
    if (same(from, to)) continue;
    moving.push_back(key);
    for (const std::int64_t stride : {1, -1})
      if (same(to, add_indices(from, integer(stride)))) loop.step = stride;
  }
  if (moving.size() != 1 || loop.step == 0 || !effects.empty()) refuse(not_stepped, kCountedLoop);

  held_pointers_[moving.front()] = moved(before.at(moving.front()), loop.target);
  finish_loop(loop, condition, body);
  held_pointers_.erase(moving.front());
}

/// Adds `loop`, with its condition (unless it has one) and its body.
void Reader::finish_loop(Node loop, const clang::Expr* test, Statements body) {
  Block setup;
  if (test != nullptr) setup = recorded([&] { loop.condition = condition(test); });
  {
    const Setting deeper(loop_depth_, loop_depth_ + 1);
    const Setting into(output_, &loop.body);
    settled_.insert(loop.target->id);
    run(body);
    settled_.erase(loop.target->id);
  }
  std::set<std::int64_t> changing = assigned_in(loop.body);
  if (changing.contains(loop.target->id))
    refuse("the loop body changes the loop's counter", kCountedLoop);
  changing.insert(loop.target->id);
  if (llvm::any_of(loaded_in(setup), [&](std::int64_t id) { return changing.contains(id); }))
    refuse("the loop's condition is too involved", "compute the bound before the loop");
  output_->insert(output_->end(), setup.begin(), setup.end());
  output_->push_back(std::move(loop));
}

}  // namespace toroid::frontend
