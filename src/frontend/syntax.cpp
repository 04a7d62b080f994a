#include "frontend/syntax.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>

namespace toroid::frontend {
namespace {

/// Whether `stmt` has a `Jump` that goes out of it.
template <typename Jump>
bool has_jump(const clang::Stmt* stmt) {
  if (stmt == nullptr || llvm::isa<clang::Expr>(stmt)) return false;
  const bool is_loop =
      llvm::isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt, clang::DoStmt>(stmt);
  const bool catches =
      (is_loop && !std::is_same_v<Jump, clang::ReturnStmt>) ||
      (llvm::isa<clang::SwitchStmt>(stmt) && std::is_same_v<Jump, clang::BreakStmt>);
  return llvm::isa<Jump>(stmt) || (!catches && llvm::any_of(stmt->children(), has_jump<Jump>));
}

}  // namespace

const clang::Expr* unwrapped(const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  if (const auto* full = llvm::dyn_cast<clang::FullExpr>(expr))
    return unwrapped(full->getSubExpr());
  if (const auto* argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(expr))
    return unwrapped(argument->getExpr());
  if (const auto* init = llvm::dyn_cast<clang::CXXDefaultInitExpr>(expr))
    return unwrapped(init->getExpr());
  if (const auto* parameter = llvm::dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expr))
    return unwrapped(parameter->getReplacement());
  if (const auto* rewritten = llvm::dyn_cast<clang::CXXRewrittenBinaryOperator>(expr))
    return unwrapped(rewritten->getSemanticForm());
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(expr);
      list != nullptr && list->isSemanticForm() && list->isTransparent())
    return unwrapped(list->getInit(0));
  if (const auto* conversion = llvm::dyn_cast<clang::CastExpr>(expr)) {
    const clang::CastKind kind = conversion->getCastKind();
    if (kind == clang::CK_NoOp || kind == clang::CK_ConstructorConversion ||
        kind == clang::CK_UserDefinedConversion)
      return unwrapped(conversion->getSubExpr());
  }
  return expr;
}

bool returns_its_argument(const clang::FunctionDecl& function) {
  return llvm::is_contained({clang::Builtin::BImove, clang::Builtin::BIforward,
                             clang::Builtin::BIas_const, clang::Builtin::BIaddressof,
                             clang::Builtin::BI__addressof, clang::Builtin::BI__builtin_addressof},
                            function.getBuiltinID());
}

bool may_leave(const clang::Stmt* stmt) {
  return has_jump<clang::ReturnStmt>(stmt) || has_jump<clang::ContinueStmt>(stmt) ||
         has_break(stmt);
}

bool has_break(const clang::Stmt* stmt) { return has_jump<clang::BreakStmt>(stmt); }

bool is_open_loop(const clang::Stmt& stmt) {
  const auto* loop = llvm::dyn_cast<clang::ForStmt>(&stmt);
  return loop != nullptr ? has_break(loop->getBody()) || may_leave(loop)
                         : llvm::isa<clang::WhileStmt, clang::DoStmt>(stmt);
}

std::optional<CountedWhile> as_counted_while(const clang::Stmt& stmt) {
  const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&stmt);
  if (loop == nullptr) return {};
  const auto* test = llvm::dyn_cast<clang::BinaryOperator>(loop->getCond()->IgnoreParenImpCasts());
  const auto* body = llvm::dyn_cast<clang::CompoundStmt>(loop->getBody());
  if (test == nullptr || !test->isComparisonOp() || body == nullptr || may_leave(body)) return {};
  const auto* last = llvm::dyn_cast_or_null<clang::UnaryOperator>(body->body_back());
  if (last == nullptr || !last->isIncrementDecrementOp() || !last->getType()->isIntegerType())
    return {};
  const auto* stepped = llvm::dyn_cast<clang::DeclRefExpr>(last->getSubExpr()->IgnoreParens());
  const auto* tested = llvm::dyn_cast<clang::DeclRefExpr>(test->getLHS()->IgnoreParenImpCasts());
  if (stepped == nullptr || tested == nullptr || stepped->getDecl() != tested->getDecl()) return {};
  return CountedWhile{loop->getCond(), last, {body->body_begin(), body->size() - 1}};
}

std::vector<const clang::Stmt*> followed_by(llvm::ArrayRef<const clang::Stmt*> head,
                                            llvm::ArrayRef<const clang::Stmt*> rest) {
  std::vector<const clang::Stmt*> all(head);
  all.insert(all.end(), rest.begin(), rest.end());
  std::erase(all, nullptr);
  return all;
}

std::int64_t offset_of_base(const clang::CXXRecordDecl& derived, clang::QualType base) {
  return derived.getASTContext()
      .getASTRecordLayout(&derived)
      .getBaseClassOffset(base->getAsCXXRecordDecl())
      .getQuantity();
}

}  // namespace toroid::frontend
