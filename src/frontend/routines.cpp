#include "frontend/routines.h"

#include <clang/AST/DeclCXX.h>

#include "frontend/uses.h"

namespace toroid::frontend {
namespace {

/// Whether a header that includes nothing can spell `type`.
bool is_plain(clang::QualType type) {
  if (type->isPointerType() || type->isReferenceType()) type = type->getPointeeType();
  return type->isBuiltinType() || type->isAnyComplexType();
}

std::string declaration_of(const clang::ASTContext& context, clang::QualType type,
                           const std::string& name) {
  if (const auto* enumeration = type->getAs<clang::EnumType>();
      enumeration != nullptr && !context.getLangOpts().CPlusPlus)
    type = enumeration->getDecl()->getIntegerType();
  if (!is_plain(type)) return "";
  std::string text;
  llvm::raw_string_ostream out(text);
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.Bool = 1;
  type.getCanonicalType().getUnqualifiedType().print(out, policy, name);
  return text;
}

}  // namespace

std::variant<Refusal, Routine> read_routine(const clang::ASTContext& context, const TextLog& texts,
                                            const std::vector<Marks>& marks, const Site& site) {
  const clang::SourceManager& sources = context.getSourceManager();
  const clang::FunctionDecl& function = *site.function;
  const Location location = locate(sources, function.getLocation());
  if (llvm::isa<clang::CXXMethodDecl>(function) || function.isTemplateInstantiation() ||
      function.getIdentifier() == nullptr || function.isMain() || function.isVariadic())
    return Refusal{location, "the region is not in an ordinary function",
                   "move it to a function that is not main, a member, a lambda or a template"};
  const clang::Stmt& body = *function.getBody();
  const std::optional<Span> span =
      body.getEndLoc().isFileID()
          ? texts.span(body.getBeginLoc(), body.getEndLoc().getLocWithOffset(1))
          : std::nullopt;
  if (!span) return Refusal{location, "a macro holds the function's braces", "write them out"};

  Routine routine{location, function.getName().str(),
                  declaration_of(context, function.getReturnType(), ""), *span};
  if (routine.result.empty() || function.getReturnType()->isReferenceType())
    return Refusal{location, "the function returns an object", "return a number or nothing"};
  const UseMap uses = find_uses(function);
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const std::string name =
        parameter->getIdentifier() != nullptr
            ? parameter->getName().str()
            : "unnamed" + std::to_string(parameter->getFunctionScopeIndex() + 1);
    Routine::Parameter& own = routine.parameters.emplace_back(
        Routine::Parameter{name, declaration_of(context, parameter->getType(), name)});
    const Uses own_uses = uses.lookup(parameter);
    for (const clang::SourceLocation mention : own_uses.mentions)
      if (lies_in(sources, mention, body.getSourceRange()) &&
          llvm::none_of(marks, [&](const Marks& pair) {
            return lies_in(sources, mention, {pair.opening, pair.closing});
          }))
        own.use_outside = locate(sources, mention);
  }
  return routine;
}

}  // namespace toroid::frontend
