#include "frontend/dead_arrays.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/Builtins.h>

#include "frontend/effects.h"
#include "frontend/uses.h"

namespace toroid::frontend {
namespace {

/// The program has not replaced it in this file.
bool is_from_library(const clang::FunctionDecl* function) {
  return function != nullptr && !function->hasBody() &&
         (function->getBuiltinID() != 0 || function->isReplaceableGlobalAllocationFunction());
}

bool is_fresh_memory(const clang::Expr* init) {
  init = init->IgnoreParenCasts();
  if (const auto* made = llvm::dyn_cast<clang::CXXNewExpr>(init))
    return is_from_library(made->getOperatorNew()) &&
           made->getAllocatedType().isTrivialType(made->getOperatorNew()->getASTContext());
  const auto* call = llvm::dyn_cast<clang::CallExpr>(init);
  return call != nullptr && is_from_library(call->getDirectCallee()) &&
         llvm::is_contained(
             {clang::Builtin::BImalloc, clang::Builtin::BIcalloc, clang::Builtin::BIaligned_alloc},
             call->getBuiltinCallee());
}

bool lies_in_any(const clang::SourceManager& sources, clang::SourceLocation where,
                 const std::vector<const Site*>& regions) {
  return llvm::any_of(regions,
                      [&](const Site* region) { return lies_in(sources, where, region->range); });
}

/// Finds the variables that code outside the regions mentions, other than to test for null or to
/// take a size.
class MentionFinder : public clang::RecursiveASTVisitor<MentionFinder> {
 public:
  MentionFinder(const clang::SourceManager& sources, const std::vector<const Site*>& regions)
      : sources_(&sources), regions_(&regions) {}

  static bool shouldVisitTemplateInstantiations() { return true; }

  bool TraverseDecl(clang::Decl* decl) {
    if (decl != nullptr && sources_->isInSystemHeader(decl->getLocation())) return true;
    return RecursiveASTVisitor::TraverseDecl(decl);
  }

  bool VisitStmt(clang::Stmt* stmt) {
    const auto* single = llvm::dyn_cast<clang::UnaryOperator>(stmt);
    const auto* both = llvm::dyn_cast<clang::BinaryOperator>(stmt);
    if (const auto* size = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(stmt);
        size != nullptr && !size->isArgumentType())
      excuse_all(size);
    else if ((single != nullptr && single->getOpcode() == clang::UO_LNot) ||
             (both != nullptr && both->isEqualityOp()))
      for (const clang::Stmt* operand : stmt->children())
        excused_.insert(llvm::cast<clang::Expr>(operand)->IgnoreParenImpCasts());
    return true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr* name) {
    const bool is_inside = lies_in_any(*sources_, name->getLocation(), *regions_);
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable != nullptr && is_inside) inside.insert(variable->getCanonicalDecl());
    if (variable != nullptr && !is_inside && !excused_.contains(name))
      outside.insert(variable->getCanonicalDecl());
    return true;
  }

  llvm::SetVector<const clang::VarDecl*> inside;
  llvm::DenseSet<const clang::VarDecl*> outside;

 private:
  void excuse_all(const clang::Stmt* stmt) {
    if (stmt == nullptr) return;
    excused_.insert(stmt);
    for (const clang::Stmt* child : stmt->children()) excuse_all(child);
  }

  const clang::SourceManager* sources_;
  const std::vector<const Site*>* regions_;
  llvm::DenseSet<const clang::Stmt*> excused_;
};

bool declares(const clang::Stmt& block, const clang::VarDecl* variable) {
  return llvm::any_of(block.children(), [&](const clang::Stmt* stmt) {
    const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(stmt);
    return declarations != nullptr && llvm::is_contained(declarations->decls(), variable);
  });
}

}  // namespace

std::optional<std::string> freed_pointer(const clang::Stmt& stmt) {
  const clang::Expr* operand = nullptr;
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&stmt);
      call != nullptr && call->getBuiltinCallee() == clang::Builtin::BIfree &&
      is_from_library(call->getDirectCallee()))
    operand = call->getArg(0);
  if (const auto* deletion = llvm::dyn_cast<clang::CXXDeleteExpr>(&stmt);
      deletion != nullptr && is_from_library(deletion->getOperatorDelete()) &&
      deletion->getDestroyedType().isDestructedType() == clang::QualType::DK_none)
    operand = deletion->getArgument();
  const auto* name = operand != nullptr
                         ? llvm::dyn_cast<clang::DeclRefExpr>(operand->IgnoreParenImpCasts())
                         : nullptr;
  if (name == nullptr || name->hasQualifier() || !name->getType()->isPointerType()) return {};
  return name->getDecl()->getNameAsString();
}

std::vector<std::string> find_dead_arrays(clang::ASTContext& context,
                                          const clang::FunctionDecl& function,
                                          const clang::Stmt& block,
                                          const std::vector<const Site*>& regions) {
  const bool runs_once =
      function.isMain() && !function.isReferenced() && &block == function.getBody();
  MentionFinder mentions(context.getSourceManager(), regions);
  mentions.TraverseDecl(runs_once ? static_cast<clang::Decl*>(context.getTranslationUnitDecl())
                                  : const_cast<clang::FunctionDecl*>(&function));
  const UseMap uses = find_uses(function);
  std::vector<std::string> names;
  for (const clang::VarDecl* variable : mentions.inside) {
    const bool is_local =
        declares(block, variable) &&
        !lies_in_any(context.getSourceManager(), variable->getLocation(), regions) &&
        (variable->hasLocalStorage() || runs_once);
    const bool is_static = runs_once && variable->getDeclContext()->isTranslationUnit() &&
                           !variable->isExternallyVisible();
    const bool owns_memory =
        (variable->getType()->isArrayType() && !is_small(context, variable->getType())) ||
        (is_local && variable->getInit() != nullptr && is_fresh_memory(variable->getInit()));
    const bool has_namesake = llvm::any_of(uses, [&](const auto& other) {
      return other.first->getCanonicalDecl() != variable &&
             other.first->getDeclName() == variable->getDeclName();
    });
    if ((is_local || is_static) && owns_memory && !variable->hasAttrs() && !has_namesake &&
        !mentions.outside.contains(variable))
      names.push_back(variable->getNameAsString());
  }
  return names;
}

}  // namespace toroid::frontend
