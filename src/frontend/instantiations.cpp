#include "frontend/instantiations.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <llvm/ADT/StringExtras.h>

namespace toroid::frontend {
namespace {

/// Whether the spelling of `type` can be looked up at `where`.
bool can_name(const clang::ASTContext& context, clang::QualType type, clang::SourceLocation where) {
  if (type->isBuiltinType() || type->isAnyComplexType()) return true;
  if (type->isPointerType() || type->isReferenceType())
    return can_name(context, type->getPointeeType(), where);
  const clang::TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr || tag->getIdentifier() == nullptr ||
      !tag->getDeclContext()->isFileContext() || tag->isInAnonymousNamespace() ||
      !context.getSourceManager().isBeforeInTranslationUnit(tag->getLocation(), where))
    return false;
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  return instance == nullptr ||
         llvm::all_of(instance->getTemplateArgs().asArray(), [&](const auto& argument) {
           return argument.getKind() == clang::TemplateArgument::Integral ||
                  (argument.getKind() == clang::TemplateArgument::Type &&
                   can_name(context, argument.getAsType(), where));
         });
}

void add_type_test(const clang::ASTContext& context, const std::string& subject,
                   clang::QualType type, clang::SourceLocation where,
                   std::vector<std::string>& tests) {
  if (!can_name(context, type, where)) return;
  tests.push_back("toroid_same_type<" + subject + ", " +
                  clang::TypeName::getFullyQualifiedName(type.getCanonicalType(), context,
                                                         context.getPrintingPolicy(), true) +
                  " >::value");
}

void add_argument_tests(const clang::ASTContext& context,
                        const clang::TemplateParameterList& parameters,
                        llvm::ArrayRef<clang::TemplateArgument> arguments,
                        clang::SourceLocation where, std::vector<std::string>& tests) {
  for (const auto [parameter, argument] : llvm::zip(parameters, arguments)) {
    if (parameter->getIdentifier() == nullptr || parameter->isImplicit()) continue;
    const std::string name = parameter->getName().str();
    if (argument.getKind() == clang::TemplateArgument::Type)
      add_type_test(context, name, argument.getAsType(), where, tests);
    else if (argument.getKind() == clang::TemplateArgument::Integral)
      tests.push_back("static_cast<long>(" + name +
                      ") == " + llvm::toString(argument.getAsIntegral().extOrTrunc(64), 10, true));
  }
}

}  // namespace

std::string instantiation_selector(const clang::ASTContext& context, const Site& site) {
  const clang::SourceLocation where = site.range.getBegin();
  std::vector<std::string> tests;
  for (const clang::DeclContext* scope = site.function; scope != nullptr;
       scope = scope->getParent()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(scope);
    const clang::FunctionDecl* pattern =
        function != nullptr ? function->getTemplateInstantiationPattern() : nullptr;
    if (pattern == nullptr) continue;
    if (const auto* generic = pattern->getDescribedFunctionTemplate())
      add_argument_tests(context, *generic->getTemplateParameters(),
                         function->getTemplateSpecializationArgs()->asArray(), where, tests);
    // Parameters of a generic lambda have no template parameter to name.
    if (function == site.function && clang::isLambdaCallOperator(function))
      for (const clang::ParmVarDecl* parameter : function->parameters())
        if (parameter->getIdentifier() != nullptr && !parameter->isParameterPack())
          add_type_test(context, "decltype(" + parameter->getName().str() + ")",
                        parameter->getType(), where, tests);

    const auto* owner =
        llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(function->getParent());
    const auto* owner_pattern = llvm::dyn_cast<clang::CXXRecordDecl>(pattern->getParent());
    if (owner == nullptr || owner_pattern == nullptr) continue;
    // A member defined outside its class may rename the class's parameters.
    const clang::TemplateParameterList* parameters =
        pattern->getNumTemplateParameterLists() > 0 ? pattern->getTemplateParameterList(0)
                                                    : owner_pattern->getDescribedTemplateParams();
    if (parameters != nullptr)
      add_argument_tests(context, *parameters, owner->getTemplateInstantiationArgs().asArray(),
                         where, tests);
  }
  return llvm::join(tests, " && ");
}

}  // namespace toroid::frontend
