#include <clang/AST/ASTLambda.h>

#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

bool is_by_reference(const clang::FunctionDecl& lambda, const clang::ValueDecl* variable) {
  const auto* closure = llvm::cast<clang::CXXMethodDecl>(lambda).getParent();
  return llvm::none_of(closure->captures(), [&](const clang::LambdaCapture& capture) {
    return capture.capturesVariable() && capture.getCapturedVar() == variable &&
           capture.getCaptureKind() != clang::LCK_ByRef;
  });
}

}  // namespace

Place Reader::named(const clang::DeclRefExpr& reference) {
  if (const auto* binding = llvm::dyn_cast<clang::BindingDecl>(reference.getDecl())) {
    const bool is_own = frames_.back().names.contains(binding->getDecomposedDecl());
    return is_own ? lvalue(binding->getBinding()) : outer_binding(*binding);
  }
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference.getDecl());
  if (variable == nullptr) refuse_construct(reference);
  const Frame& innermost = frames_.back();
  // An inlined lambda reads the captured variable itself, which is right while the copy equals it.
  if (frames_.size() > 1 && reference.refersToEnclosingVariableOrCapture() &&
      (variable->isInitCapture() ||
       (!is_by_reference(*innermost.function, variable) &&
        (uses(*variable).may_change || variable->getType()->isReferenceType()))))
    refuse("the lambda holds a copy of '" + variable->getNameAsString() +
               "', which may differ from it",
           "capture it by reference, or make it const");
  for (const Frame& frame : llvm::reverse(frames_))
    if (const auto found = frame.names.find(variable); found != frame.names.end())
      return found->second;
  if (!outer_places_.contains(variable)) outer_places_.emplace(variable, outer_variable(*variable));
  return outer_places_.at(variable);
}

Place Reader::outer_variable(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  const clang::VarDecl* definition = nullptr;
  if (type.isConstQualified() && type->isArithmeticType() &&
      !llvm::isa<clang::ParmVarDecl>(variable) &&
      variable.getAnyInitializer(definition) != nullptr && !definition->isWeak())
    if (const clang::APValue* value = definition->evaluateValue())
      if (ExprPtr folded_value = constant(*value, type_of(type)))
        return constant_place(folded_value);

  const std::string name = call_site_name(variable);
  const bool has_operators = type.getNonReferenceType()->getAsCXXRecordDecl() != nullptr;
  Place place{.root = has_operators ? "__builtin_addressof(" + name + ")" : "&" + name,
              .name = variable.getNameAsString(),
              .typed = type->isVariablyModifiedType() ? name : "",
              .variable = name};
  // The real compiler checks the size of the object, or of its elements if that is all that is
  // known.
  std::string sized = name;
  clang::QualType part = type.getNonReferenceType();
  for (; part->isPointerType() || (part->isArrayType() && !part->isConstantArrayType()) ||
         part->isVariablyModifiedType();
       sized += "[0]")
    part = part->isPointerType() ? part->getPointeeType()
                                 : context_->getAsArrayType(part)->getElementType();
  if (part->isObjectType() && !part->isIncompleteType())
    program_.layout_checks.insert("sizeof(" + sized + ") == " +
                                  std::to_string(context_->getTypeSizeInChars(part).getQuantity()));
  if (variable.hasLocalStorage() && !type->isReferenceType()) {
    const Uses& seen = uses(variable);
    place.is_unaliased = !seen.escapes;
    place.live_out = variable.getParentFunctionOrMethod() != site_->function ||
                     seen.escapes_unnamed || directives_->mention(*site_, name) ||
                     llvm::any_of(seen.reads, [&](clang::SourceLocation read) {
                       return !lies_in(context_->getSourceManager(), read, site_->range);
                     });
  }
  if (variable.getStorageClass() == clang::SC_Register && !place.is_unaliased)
    refuse("'" + name + "' is a register variable", "remove 'register'");
  return place;
}

Place Reader::outer_binding(const clang::BindingDecl& binding) {
  const std::string name = binding.getNameAsString();
  if (frames_.size() > 1 || binding.getBinding()->refersToBitField() ||
      binding.getDeclContext()->isFileContext())
    refuse("the structured binding '" + name + "' has no address that the region can name",
           "copy it to a plain variable");
  return {.root = "__builtin_addressof(" + name + ")", .name = name, .variable = name};
}

/// How code at the start of the region spells `variable`, which a callee may have named.
std::string Reader::call_site_name(const clang::VarDecl& variable) {
  const clang::FunctionDecl* home = outermost_function(*site_->function);
  const bool is_global = !variable.isLocalVarDeclOrParm();
  std::string name = variable.getNameAsString();
  if (is_global && context_->getLangOpts().CPlusPlus) {
    clang::PrintingPolicy policy = context_->getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    name = "::";
    llvm::raw_string_ostream out(name);
    variable.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  }
  if (frames_.size() == 1) return name;

  const bool is_hidden = llvm::any_of(site_->uses->of(*home), [&](const auto& other) {
    return other.first->getCanonicalDecl() != variable.getCanonicalDecl() &&
           other.first->getNameAsString() == name;
  });
  const bool is_in_scope =
      is_global ? variable.getAccess() == clang::AS_none || variable.getAccess() == clang::AS_public
                : variable.getParentFunctionOrMethod() == site_->function;
  if (is_hidden || !is_in_scope ||
      !context_->getSourceManager().isBeforeInTranslationUnit(
          variable.getFirstDecl()->getLocation(), site_->range.getBegin()))
    refuse("'" + variable.getNameAsString() + "' is used, which cannot be named at the region",
           "pass it as an argument");
  return name;
}

Place Reader::self() {
  for (const Frame& frame : llvm::reverse(frames_)) {
    if (&frame != &frames_.front() && clang::isLambdaCallOperator(frame.function)) {
      // The lambda's `this` is the region's only if it was written in the same function.
      if (outermost_function(*frame.function) != outermost_function(*site_->function) ||
          llvm::any_of(
              llvm::cast<clang::CXXMethodDecl>(frame.function)->getParent()->captures(),
              [](const auto& capture) { return capture.getCaptureKind() == clang::LCK_StarThis; }))
        refuse("the lambda captures another object", "pass the object as an argument");
      break;
    }
    if (frame.self) return *frame.self;
  }
  return {.root = "this"};
}

const Uses& Reader::uses(const clang::VarDecl& variable) {
  const auto* parent = llvm::cast<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
  // Each instantiation of a generic lambda has variables of its own.
  return site_->uses->of(*parent)[&variable];
}

}  // namespace toroid::frontend
