#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/host_code.h"
#include "frontend/syntax.h"

namespace toroid::frontend {

std::optional<Effects> HostCode::analyse(llvm::ArrayRef<const clang::Stmt*> statements) {
  statements_ = statements;
  frames_.emplace_back();
  if (const auto* whole = llvm::dyn_cast_or_null<clang::Expr>(statements.back()))
    last_write_ = unwrapped(whole);
  run_scope([&] {
    for (const clang::Stmt* stmt : statements) run(stmt);
  });
  // A region may take away again what a step has fetched for later.
  if (!effects_.calls.empty() && effects_.steps.size() > steps_before_call_) throw Unseen{};
  for (const Cell& input : step_inputs_)
    if (llvm::any_of(writes_, [&](const Cell& written) { return may_overlap(input, written); }))
      return {};
  return effects_;
}

void HostCode::run(const clang::Stmt* stmt) {
  if (stmt == nullptr || !known_) return;
  if (const auto* expr = llvm::dyn_cast<clang::Expr>(stmt)) {
    evaluate(expr);
  } else if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(stmt)) {
    run_scope([&] {
      for (const clang::Stmt* inner : block->body()) run(inner);
    });
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl* decl : declarations->decls()) {
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl))
        declare(*variable, variable->getInit(), frames_.back());
      else if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(decl);
               alias != nullptr && alias->getUnderlyingType()->isVariablyModifiedType())
        throw Unseen{};
    }
  } else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(stmt)) {
    if (branch->isConsteval()) throw Unseen{};
    const auto side = [&](const clang::Stmt* body) {
      run_scope([&] { run(body); });
      return Value{};
    };
    run_scope([&] {
      run(branch->getInit());
      run(branch->getConditionVariableDeclStmt());
      choose(
          evaluate(branch->getCond()), [&] { return side(branch->getThen()); },
          [&] { return side(branch->getElse()); });
    });
  } else if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(stmt);
             counted != nullptr && counted->getConditionVariable() == nullptr) {
    run_scope([&] {
      run(counted->getInit());
      run_loop(counted->getCond(), {counted->getBody(), counted->getInc()});
    });
  } else if (const auto* range = llvm::dyn_cast<clang::CXXForRangeStmt>(stmt)) {
    run_scope([&] {
      for (const clang::Stmt* part : std::initializer_list<const clang::Stmt*>{
               range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()})
        run(part);
      run_loop(range->getCond(), {range->getLoopVarStmt(), range->getBody(), range->getInc()});
    });
  } else if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(stmt);
             loop != nullptr && loop->getConditionVariable() == nullptr) {
    run_loop(loop->getCond(), loop->getBody());
  } else if (const auto* repeated = llvm::dyn_cast<clang::DoStmt>(stmt)) {
    run_loop(nullptr, {repeated->getBody(), repeated->getCond()});
  } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(stmt)) {
    run_return(exit->getRetValue());
  } else if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(stmt)) {
    run(attributed->getSubStmt());
  } else if (llvm::isa<clang::BreakStmt, clang::ContinueStmt>(stmt)) {
    // The destructors on the way out run with any values; the loop takes care of the rest.
    known_.emplace();
    const auto locals = frames_.back().to_destroy;
    for (const auto& [place, type] : locals) check_temporary(type);
  } else if (!llvm::isa<clang::NullStmt>(stmt)) {
    throw Unseen{};
  }
}

void HostCode::run_scope(llvm::function_ref<void()> body) {
  const std::size_t outer = frames_.back().to_destroy.size();
  body();
  while (frames_.back().to_destroy.size() > outer) {
    const auto [place, type] = frames_.back().to_destroy.back();
    frames_.back().to_destroy.pop_back();
    if (known_) destroy(place, type);
  }
}

void HostCode::run_loop(const clang::Expr* condition, llvm::ArrayRef<const clang::Stmt*> body) {
  if (condition != nullptr && evaluate(condition).kind == Value::Kind::Zero) return;
  const llvm::SaveAndRestore inside(open_conditions_, open_conditions_ + 1);
  const std::size_t calls = effects_.calls.size();
  known_.emplace();
  run(condition);
  run_scope([&] {
    for (const clang::Stmt* part : body) {
      known_.emplace();
      run(part);
    }
  });
  known_.emplace();
  if (effects_.calls.size() > calls) steps_before_call_ = 0;
}

void HostCode::run_return(const clang::Expr* value) {
  const Value result = value != nullptr ? evaluate(value, frames_.back().result) : Value{};
  const auto locals = frames_.back().to_destroy;
  for (const auto& [place, type] : llvm::reverse(locals)) destroy(place, type);
  Frame& frame = frames_.back();
  frame.returned = frame.returned.value_or(result) == result ? result : Value{};
  if (frame.at_exit) known_->meet(*frame.at_exit);
  frame.at_exit = std::exchange(known_, std::nullopt);
}

void HostCode::declare(const clang::VarDecl& variable, const clang::Expr* init, Frame& frame) {
  const clang::QualType type = variable.getType();
  if (type->isVariablyModifiedType() || variable.hasAttr<clang::CleanupAttr>() ||
      llvm::isa<clang::DecompositionDecl>(variable))
    throw Unseen{};
  if (!variable.hasLocalStorage()) {
    if (context_->getLangOpts().CPlusPlus && init != nullptr &&
        !variable.hasConstantInitialization())
      throw Unseen{};
    return;
  }
  if (type->isReferenceType()) {
    frame.names[&variable] = evaluate(init);
    return;
  }
  const Value place = frame.names[&variable] = new_object(Object::Kind::Own, type);
  if (init != nullptr) initialise(place, type, init);
  // The caller destroys a parameter, as one of its temporaries.
  if (!llvm::isa<clang::ParmVarDecl>(variable) &&
      type.isDestructedType() != clang::QualType::DK_none)
    frame.to_destroy.emplace_back(place, type);
}

Value HostCode::choose(const Value& condition, llvm::function_ref<Value()> yes,
                       llvm::function_ref<Value()> no) {
  if (condition.is_known()) return condition.kind == Value::Kind::Zero ? no() : yes();
  const llvm::SaveAndRestore inside(open_conditions_, open_conditions_ + 1);
  std::optional<Knowledge> other = known_;
  const Value first = yes();
  std::swap(known_, other);
  const Value second = no();
  if (known_ && other) known_->meet(*other);
  if (!known_) known_ = other;
  return first == second ? first : Value{};
}

}  // namespace toroid::frontend
