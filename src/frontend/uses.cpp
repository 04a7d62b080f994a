#include "frontend/uses.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace toroid::frontend {
namespace {

/// What the enclosing expression does with an lvalue.
enum class Role : std::uint8_t { Read, Overwrite, Update, ConstEscape, Escape };

Role role_of_child(const clang::Stmt& parent, const clang::Stmt* child, Role role) {
  if (llvm::isa<clang::ParenExpr>(parent)) return role;
  if (llvm::isa<clang::ConditionalOperator>(parent)) return role;
  if (const auto* conversion = llvm::dyn_cast<clang::ImplicitCastExpr>(&parent)) {
    if (conversion->getCastKind() == clang::CK_LValueToRValue) return Role::Read;
    if (conversion->getCastKind() == clang::CK_NoOp && conversion->getType().isConstQualified())
      return role == Role::Read ? role : Role::ConstEscape;
  }
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&parent);
      binary != nullptr && binary->isAssignmentOp() && binary->getLHS() == child)
    return binary->isCompoundAssignmentOp() ? Role::Update : Role::Overwrite;
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&parent);
      unary != nullptr && unary->isIncrementDecrementOp())
    return Role::Update;
  return Role::Escape;
}

/// A constructor may leave its `this` somewhere, even that of a member or an element.
bool escapes_unnamed(const clang::VarDecl& variable) {
  const clang::CXXRecordDecl* record =
      variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return variable.hasAttr<clang::CleanupAttr>() ||
         (record != nullptr && record->hasDefinition() && !record->isPOD());
}

void declare(const clang::VarDecl& variable, UseMap& map) {
  if (Uses& uses = map[&variable]; escapes_unnamed(variable))
    uses.escapes = uses.escapes_unnamed = true;
}

void scan(const clang::Stmt* stmt, Role role, UseMap& map) {
  if (stmt == nullptr) return;
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(stmt)) {
    Uses& uses = map[reference->getDecl()];
    uses.escapes |= role >= Role::ConstEscape;
    uses.may_change |= role != Role::Read && role != Role::ConstEscape &&
                       !reference->getDecl()->getType().isConstQualified();
    uses.mentions.push_back(reference->getLocation());
    if (role != Role::Overwrite) uses.reads.push_back(reference->getLocation());
  }
  if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(stmt))
    for (const clang::Decl* decl : declarations->decls()) {
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl)) declare(*variable, map);
      for (const clang::Expr* size : sizes_in(*decl)) scan(size, Role::Read, map);
    }
  const auto* size_of = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(stmt);
  if (size_of != nullptr ||
      llvm::isa<clang::ExplicitCastExpr, clang::CompoundLiteralExpr, clang::VAArgExpr>(stmt))
    for (const clang::Expr* size :
         sizes_in(size_of != nullptr ? size_of->getTypeOfArgument()
                                     : llvm::cast<clang::Expr>(stmt)->getType()))
      scan(size, Role::Read, map);
  for (const clang::Stmt* child : stmt->children())
    scan(child, role_of_child(*stmt, child, role), map);
}

}  // namespace

std::vector<const clang::Expr*> sizes_in(clang::QualType type) {
  std::vector<const clang::Expr*> sizes;
  // The sizes behind a typedef were computed where it was declared.
  while (!type.isNull() && type->isVariablyModifiedType() &&
         type->getAs<clang::TypedefType>() == nullptr) {
    const clang::ArrayType* array = type->getAsArrayTypeUnsafe();
    if (const auto* variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(array);
        variable != nullptr && variable->getSizeExpr() != nullptr)
      sizes.push_back(variable->getSizeExpr());
    type = array != nullptr ? array->getElementType() : type->getPointeeType();
  }
  return sizes;
}

std::vector<const clang::Expr*> sizes_in(const clang::Decl& decl) {
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&decl))
    return sizes_in(variable->getType());
  const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(&decl);
  return sizes_in(alias != nullptr ? alias->getUnderlyingType() : clang::QualType());
}

UseMap find_uses(const clang::FunctionDecl& function) {
  UseMap map;
  for (const clang::ParmVarDecl* parameter : function.parameters()) declare(*parameter, map);
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer* initializer : constructor->inits())
      scan(initializer->getInit(), Role::Escape, map);
  scan(function.getBody(), Role::Escape, map);
  return map;
}

UseMap& UseCache::of(const clang::FunctionDecl& function) {
  const auto [entry, is_new] = known_.try_emplace(&function);
  if (is_new) entry->second = find_uses(function);
  return entry->second;
}

const clang::FunctionDecl* outermost_function(const clang::Decl& decl) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&decl);
  if (function != nullptr && !clang::isLambdaCallOperator(function)) return function;
  const auto* parent =
      llvm::dyn_cast_or_null<clang::FunctionDecl>(decl.getParentFunctionOrMethod());
  return parent != nullptr ? outermost_function(*parent) : function;
}

}  // namespace toroid::frontend
