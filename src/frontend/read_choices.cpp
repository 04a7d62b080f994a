#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

/// How many calls may lie between a check and the function that never returns.
constexpr int kMaxFailureDepth = 3;

/// The `throw`, or the call of a function that does not return, in which `stmt` always ends.
const clang::Expr* failure_of(const clang::Stmt* stmt, int depth = 0) {
  if (const auto* block = llvm::dyn_cast_or_null<clang::CompoundStmt>(stmt)) {
    const clang::Expr* last = failure_of(block->body_back(), depth);
    return last != nullptr && !may_leave(block) ? last : nullptr;
  }
  const auto* whole = llvm::dyn_cast_or_null<clang::Expr>(stmt);
  const clang::Expr* expr = whole != nullptr ? unwrapped(whole) : nullptr;
  if (llvm::isa_and_present<clang::CXXThrowExpr>(expr)) return expr;
  const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(expr);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr) return nullptr;
  const bool fails = callee->isNoReturn() || (depth < kMaxFailureDepth &&
                                              failure_of(callee->getBody(), depth + 1) != nullptr);
  return fails ? call : nullptr;
}

bool has_case(const clang::Stmt* stmt) {
  return llvm::isa<clang::SwitchCase>(stmt) ||
         (llvm::isa<clang::CompoundStmt>(stmt) && llvm::any_of(stmt->children(), has_case));
}

bool has_nested_break(const clang::Stmt* stmt) {
  return !llvm::isa<clang::BreakStmt>(stmt) && has_break(stmt);
}

bool jumps_past_declaration(const clang::Stmt* stmt) {
  if (!llvm::isa<clang::SwitchCase, clang::CompoundStmt>(stmt)) return false;
  bool has_declared = false;
  for (const clang::Stmt* child : stmt->children()) {
    if ((has_declared && has_case(child)) || jumps_past_declaration(child)) return true;
    while (const auto* label = llvm::dyn_cast<clang::SwitchCase>(child))
      child = label->getSubStmt();
    has_declared = has_declared || llvm::isa<clang::DeclStmt>(child);
  }
  return false;
}

/// The body of a `switch`, with its labels taken out.
struct Cases {
  std::vector<const clang::Stmt*> statements;
  /// Each with the position of its first statement.
  std::vector<std::pair<const clang::CaseStmt*, std::size_t>> labels;
  std::optional<std::size_t> default_start;

  void add(const clang::Stmt* stmt) {
    if (const auto* label = llvm::dyn_cast<clang::CaseStmt>(stmt))
      labels.emplace_back(label, statements.size());
    if (llvm::isa<clang::DefaultStmt>(stmt)) default_start = statements.size();
    if (const auto* label = llvm::dyn_cast<clang::SwitchCase>(stmt))
      add(label->getSubStmt());
    else if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(stmt))
      for (const clang::Stmt* inner : block->body()) add(inner);
    else
      statements.push_back(stmt);
  }

  [[nodiscard]] llvm::ArrayRef<const clang::Stmt*> from(std::size_t start) const {
    return llvm::ArrayRef(statements).drop_front(start).take_until(llvm::IsaPred<clang::BreakStmt>);
  }

  /// Whether these are all labels of `whole`, each with one value, no `break` is inside a
  /// statement, and no jump passes a declaration.
  [[nodiscard]] bool are_plain(const clang::SwitchStmt& whole) const {
    std::size_t count = 0;
    for (const auto* label = whole.getSwitchCaseList(); label != nullptr;
         label = label->getNextSwitchCase())
      ++count;
    return count == labels.size() + (default_start ? 1 : 0) &&
           llvm::none_of(labels,
                         [](const auto& label) { return label.first->caseStmtIsGNURange(); }) &&
           llvm::none_of(statements, has_nested_break) && !jumps_past_declaration(whole.getBody());
  }
};

}  // namespace

/// Runs `rest` at the end of each branch that does not leave early.
std::optional<Place> Reader::run_branches(const clang::IfStmt& branch, Statements rest) {
  run(followed_by({branch.getInit(), branch.getConditionVariableDeclStmt()}, {}));
  if (branch.isConsteval()) refuse_construct(branch);
  return choose(
      condition(branch.getCond()), [&] { return run(followed_by(branch.getThen(), rest)); },
      [&] { return run(followed_by(branch.getElse(), rest)); },
      frames_.back().function->getReturnType());
}

/// A `switch` is a chain of `if`s, in which each case runs up to its `break`.
std::optional<Place> Reader::run_switch(const clang::SwitchStmt& whole, Statements rest) {
  Cases cases;
  cases.add(whole.getBody());
  if (!cases.are_plain(whole)) refuse_construct(whole);
  run(followed_by({whole.getInit(), whole.getConditionVariableDeclStmt()}, {}));
  const ExprPtr value = number(whole.getCond());
  const auto run_from = [&](std::size_t start) {
    return run(followed_by(cases.from(start), rest));
  };
  const std::function<std::optional<Place>(std::size_t)> test = [&](std::size_t at) {
    if (at == cases.labels.size())
      return run_from(cases.default_start.value_or(cases.statements.size()));
    const auto [label, start] = cases.labels[at];
    return choose(
        make(Op::Equal, Type::Bool, {value, cast(value->type, number(label->getLHS()))}),
        [&] { return run_from(start); }, [&] { return test(at + 1); },
        frames_.back().function->getReturnType());
  };
  return test(0);
}

void Reader::run_either(const ExprPtr& condition, llvm::function_ref<void()> yes,
                        llvm::function_ref<void()> no) {
  choose(
      condition, [&] { return yes(), std::nullopt; }, [&] { return no(), std::nullopt; },
      context_->VoidTy);
}

/// If `stmt` ends the program or throws, as a failed `assert` does, records just that.
bool Reader::run_failure(const clang::Stmt& stmt) {
  const clang::Expr* failure = failure_of(&stmt);
  if (failure == nullptr) return false;
  const auto* call = llvm::dyn_cast<clang::CallExpr>(failure);
  const ExprPtr mark = table_.load(new_local("failure"), Type::Bool);
  Variable& variable = program_.variables[mark->id];
  variable.live_out = true;
  variable.failure =
      refusal(call == nullptr ? kThrows
                              : "the call to '" + call->getDirectCallee()->getNameAsString() +
                                    "' can leave the region early",
              "test only counters and sizes, or make the test outside the region");
  output_->push_back(assignment(here(), mark, integer(1, Type::Bool)));
  return true;
}

/// Runs both alternatives under `condition`, and merges their results, which have type `type`.
std::optional<Place> Reader::choose(const ExprPtr& condition, Alternative yes, Alternative no,
                                    clang::QualType type) {
  if (condition->op == Op::Integer) return condition->id != 0 ? yes() : no();

  // What a pointer holds is known here alone, so no branch may change it. One that a loop moves
  // there is lost afterwards.
  const Setting still(pointers_may_move_, false);
  Node branch{.kind = Node::Kind::If, .location = here(), .condition = condition};
  std::optional<Place> first;
  std::optional<Place> second;
  const auto run_branch = [&](Alternative alternative, std::optional<Place>& value) {
    const Setting own(stepped_pointers_, {});
    Block block = recorded([&] { value = alternative(); });
    for (const HeldPointer& pointer : stepped_pointers_) held_pointers_.erase(pointer);
    return block;
  };
  branch.body = run_branch(yes, first);
  branch.otherwise = run_branch(no, second);
  const bool has_effects = !branch.body.empty() || !branch.otherwise.empty();
  std::optional<Place> result;
  if (fails(program_.variables, branch.body) || fails(program_.variables, branch.otherwise)) {
    result = first ? first : second;
  } else if (first && second && (type->isReferenceType() || type->isPointerType())) {
    if (has_effects) branch.condition = snapshot(condition);
    result = either(branch.condition, *first, *second);
  } else if (first && second) {
    const std::vector values{load(*first, type), load(*second, type)};
    const ExprPtr merged =
        has_effects ? table_.load(new_local("choice"), values[0]->type)
                    : make(Op::Select, values[0]->type, {condition, values[0], values[1]});
    if (has_effects) {
      branch.body.push_back(assignment(here(), merged, values[0]));
      branch.otherwise.push_back(assignment(here(), merged, values[1]));
    }
    result = constant_place(merged);
  }
  if (has_effects) output_->push_back(std::move(branch));
  return result;
}

ExprPtr Reader::chosen(const ExprPtr& condition, llvm::function_ref<ExprPtr()> yes,
                       llvm::function_ref<ExprPtr()> no, clang::QualType type) {
  const auto result = choose(
      condition, [&] { return constant_place(yes()); }, [&] { return constant_place(no()); }, type);
  return result.value_or(Place{}).constant;
}

/// `read` is `lvalue` or `pointer`.
Place Reader::chosen_place(const clang::ConditionalOperator& choice,
                           Place (Reader::*read)(const clang::Expr*)) {
  return choose(
             condition(choice.getCond()), [&] { return (this->*read)(choice.getTrueExpr()); },
             [&] { return (this->*read)(choice.getFalseExpr()); }, context_->VoidPtrTy)
      .value_or(Place{});
}

/// An alternative's subscripts may be computed only where it is chosen.
Place Reader::stable_choice(const Choice& choice) {
  return choose(
             snapshot(choice.condition), [&] { return stable(choice.yes); },
             [&] { return stable(choice.no); }, context_->VoidPtrTy)
      .value_or(Place{});
}

}  // namespace toroid::frontend
