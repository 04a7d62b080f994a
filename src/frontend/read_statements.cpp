#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

/// Inlining can multiply a small region into an enormous one.
constexpr int kMaxSteps = 50'000;

/// The `do { ... } while (0)` of a macro.
bool runs_once(const clang::ASTContext& context, const clang::DoStmt& loop) {
  const auto repeats = loop.getCond()->getIntegerConstantExpr(context);
  return repeats && repeats->isZero() && !may_leave(loop.getBody());
}

}  // namespace

Reader::Reader(clang::ASTContext& context, const Directives& directives, const Site& site)
    : context_(&context),
      directives_(&directives),
      site_(&site),
      position_(site.range.getBegin()) {}

Program Reader::read() {
  program_.location = here();
  program_.sees_flags =
      !context_->getTranslationUnitDecl()->lookup(&context_->Idents.get("fetestexcept")).empty();
  if (is_marked_constexpr(*site_->function))
    refuse("the region is in a constexpr function", "remove 'constexpr'");
  if (context_->getTypeSize(context_->LongTy) != 64)
    refuse("the target's 'long' does not have 64 bits", "compile for a 64-bit Unix target");
  frames_.push_back({.function = site_->function});
  if (directives_->claim_first_statement(*site_))
    refuse("the pragma before the region needs the statement after it as it is",
           "put '#pragma scop' before that pragma");
  check_directives(site_->range);
  check_declarations_stay_inside();
  run(site_->statements);
  for (const clang::Stmt* stmt : site_->statements) check_macros(stmt);
  return std::move(program_);
}

void Reader::check_directives(clang::SourceRange range) {
  if (const std::optional<std::string> orphan = directives_->find_orphan(*site_, range))
    refuse("'#pragma " + *orphan + "' concerns threads that start outside the region",
           "put the '#pragma omp parallel' in the region too, or remove both");
  if (depends_on_compiler(context_->getSourceManager(), range))
    refuse("an '#if' picks its code by the compiler, and toroid reads it as Clang",
           "test a macro of your own, set with -D");
}

/// The translated region is a block of its own, which ends the scope of its declarations.
void Reader::check_declarations_stay_inside() {
  for (const clang::Stmt* stmt : site_->statements) {
    const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(stmt);
    if (declarations == nullptr) continue;
    const Setting at(position_, stmt->getBeginLoc());
    for (const clang::Decl* decl : declarations->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
      if (variable == nullptr ||
          !llvm::all_of(uses(*variable).mentions, [&](clang::SourceLocation mention) {
            return lies_in(context_->getSourceManager(), mention, site_->range);
          }))
        refuse("a macro declares a name that may be used after the region",
               "declare it before '#pragma scop'");
    }
  }
}

/// Returns what a `return` among `statements` gives.
std::optional<Place> Reader::run(Statements statements) {
  for (; !statements.empty(); statements = statements.drop_front()) {
    const clang::Stmt* stmt = statements.front();
    const Statements rest = statements.drop_front();
    const Setting at(position_, frames_.size() == 1 ? stmt->getBeginLoc() : position_);
    if (++steps_taken_ > kMaxSteps)
      refuse("the region has over " + std::to_string(kMaxSteps) + " statements after inlining",
             "split the region");

    if (run_failure(*stmt)) return {};
    if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(stmt)) {
      const Statements body(block->body_begin(), block->size());
      if (may_leave(block)) return run(followed_by(body, rest));
      run(body);
    } else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(stmt)) {
      if (may_leave(branch)) return run_branches(*branch, rest);
      run_branches(*branch, {});
    } else if (const auto* cases = llvm::dyn_cast<clang::SwitchStmt>(stmt)) {
      if (may_leave(cases)) return run_switch(*cases, rest);
      run_switch(*cases, {});
    } else if (open_loop_ != nullptr && open_loop_->frames == frames_.size() &&
               llvm::isa<clang::BreakStmt, clang::ReturnStmt>(stmt)) {
      leave_open_loop(*open_loop_, *stmt);
      return {};
    } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(stmt)) {
      return run_return(*exit);
    } else if (llvm::isa<clang::ContinueStmt>(stmt) && loop_depth_ > frames_.back().loop_depth) {
      return {};
    } else if (const auto* once = llvm::dyn_cast<clang::DoStmt>(stmt);
               once != nullptr && runs_once(*context_, *once)) {
      run(once->getBody());
    } else if (const std::optional<CountedWhile> counted = as_counted_while(*stmt)) {
      run_stepped_loop(counted->test, counted->increment, counted->body);
    } else if (loop_depth_ > 0 && is_open_loop(*stmt)) {
      if (may_leave(stmt)) return run_open_loop(*stmt, rest);
      run_open_loop(*stmt, {});
    } else if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(stmt)) {
      run_for(*loop);
    } else if (const auto* range_loop = llvm::dyn_cast<clang::CXXForRangeStmt>(stmt)) {
      run_range_for(*range_loop);
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(stmt)) {
      run_declarations(*declarations);
    } else if (const auto* expr = llvm::dyn_cast<clang::Expr>(stmt)) {
      run_effect(expr);
    } else if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(stmt)) {
      return run(followed_by(attributed->getSubStmt(), rest));
    } else if (!llvm::isa<clang::NullStmt>(stmt)) {
      refuse_construct(*stmt);
    }
  }
  return {};
}

std::optional<Place> Reader::run_return(const clang::ReturnStmt& statement) {
  if (frames_.size() == 1 || loop_depth_ > frames_.back().loop_depth) refuse_construct(statement);
  const clang::Expr* value = statement.getRetValue();
  const clang::QualType type = frames_.back().function->getReturnType();
  if (value == nullptr) return {};
  if (type->isReferenceType()) return lvalue(value);
  if (type->isPointerType()) return pointer(value);
  if (type->isVoidType())
    run_effect(value);
  else if (const auto result = frames_.back().result)
    initialise(*result, type, value);
  else
    return constant_place(number(value));
  return {};
}

void Reader::run_declarations(const clang::DeclStmt& declarations) {
  const auto declare = [&](const clang::VarDecl& variable) {
    Place place = bind(variable, variable.getInit(), frames_.size() > 1 && first_writable_);
    frames_.back().names[&variable] = std::move(place);
  };
  for (const clang::Decl* decl : declarations.decls()) {
    for (const clang::Expr* size : sizes_in(*decl)) run_effect(size);
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
    if (variable == nullptr) continue;
    const auto* whole = llvm::dyn_cast<clang::DecompositionDecl>(variable);
    if (whole != nullptr && frames_.size() == 1 && loop_depth_ == 0)
      refuse("a structured binding is declared outside the region's loops",
             "name the members one by one");
    if (!variable->hasLocalStorage()) {
      if (!variable->getType().isConstant(*context_) || !variable->hasConstantInitialization())
        refuse(
            "the static variable '" + variable->getNameAsString() + "' keeps state between calls",
            "pass the state as an argument");
      // A number is folded where it is used. The call site cannot name a table, so it is built
      // anew.
      if (variable->getType()->isArithmeticType()) continue;
    }
    declare(*variable);
    if (whole == nullptr) continue;
    for (const clang::BindingDecl* binding : whole->bindings())
      if (const clang::VarDecl* holder = binding->getHoldingVar()) declare(*holder);
  }
}

/// Runs an expression whose value is not used.
void Reader::run_effect(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const auto* both = llvm::dyn_cast<clang::BinaryOperator>(expr);
  const auto* single = llvm::dyn_cast<clang::UnaryOperator>(expr);
  const auto* conversion = llvm::dyn_cast<clang::CastExpr>(expr);
  if (both != nullptr && both->isCommaOp()) {
    run_effect(both->getLHS());
    run_effect(both->getRHS());
  } else if (both != nullptr && both->isAssignmentOp()) {
    assign(*both);
  } else if (single != nullptr && single->isIncrementDecrementOp()) {
    step(*single);
  } else if (conversion != nullptr && conversion->getCastKind() == clang::CK_ToVoid) {
    run_effect(conversion->getSubExpr());
  } else if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(expr)) {
    run_either(
        condition(choice->getCond()), [&] { run(choice->getTrueExpr()); },
        [&] { run(choice->getFalseExpr()); });
  } else if (const auto* block = llvm::dyn_cast<clang::StmtExpr>(expr);
             block != nullptr && !may_leave(block->getSubStmt())) {
    run(block->getSubStmt());
  } else if (const auto* invocation = llvm::dyn_cast<clang::CallExpr>(expr)) {
    const bool gives_object = expr->isPRValue() && expr->getType()->isRecordType();
    call(*invocation, gives_object ? std::optional(new_local("unused")) : std::nullopt, false);
  } else if (expr->HasSideEffects(*context_)) {
    if (!expr->getType()->isArithmeticType()) refuse_construct(*expr);
    number(expr);
  }
}

Block Reader::recorded(llvm::function_ref<void()> action) {
  Block block;
  const Setting into(output_, &block);
  action();
  return block;
}

}  // namespace toroid::frontend
