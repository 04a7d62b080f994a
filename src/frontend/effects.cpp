#include "frontend/effects.h"

#include <clang/AST/Attr.h>

#include "frontend/host_code.h"
#include "plan/residence.h"

namespace toroid::frontend {

Effects find_effects(clang::ASTContext& context, llvm::ArrayRef<const clang::Stmt*> statements,
                     CalleeKinds kinds) {
  try {
    for (const bool may_load : {true, false})
      if (std::optional<Effects> effects = HostCode(context, kinds, may_load).analyse(statements))
        return *effects;
  } catch (const HostCode::Unseen&) {
    return {{{HostStep::Kind::Release}}};
  }
  llvm_unreachable("a step without loads depends on no write");
}

bool dies_with_arrays(const clang::ASTContext& context, const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  if (!variable.hasLocalStorage()) return false;
  // A reference may keep a temporary alive.
  if (type->isReferenceType())
    return llvm::isa_and_nonnull<clang::ExprWithCleanups>(variable.getInit()) &&
           !llvm::isa<clang::ParmVarDecl>(variable);
  return type.isDestructedType() != clang::QualType::DK_none || !is_small(context, type) ||
         variable.hasAttr<clang::CleanupAttr>();
}

bool is_small(const clang::ASTContext& context, clang::QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return !type->isIncompleteType() && type->isConstantSizeType() &&
         (record == nullptr || !record->hasFlexibleArrayMember()) &&
         context.getTypeSizeInChars(type).getQuantity() <= plan::kNeverResidentBytes;
}

}  // namespace toroid::frontend
