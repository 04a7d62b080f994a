#include "frontend/sites.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/ADT/StringExtras.h>

namespace toroid::frontend {
namespace {

class FunctionFinder : public clang::RecursiveASTVisitor<FunctionFinder> {
 public:
  FunctionFinder(const clang::SourceManager& sources, bool skips_system)
      : sources_(&sources), skips_system_(skips_system) {}

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool TraverseDecl(clang::Decl* decl) {
    if (skips_system_ && decl != nullptr && sources_->isInSystemHeader(decl->getLocation()))
      return true;
    return RecursiveASTVisitor::TraverseDecl(decl);
  }

  bool VisitFunctionDecl(clang::FunctionDecl* function) {
    if (function->doesThisDeclarationHaveABody() && function->getBody() != nullptr)
      functions.insert(function);
    return true;
  }

  llvm::SetVector<const clang::FunctionDecl*> functions;

 private:
  const clang::SourceManager* sources_;
  bool skips_system_;
};

clang::SourceRange expansion_range(const clang::SourceManager& sources, const clang::Stmt& stmt) {
  return sources.getExpansionRange(stmt.getSourceRange()).getAsRange();
}

/// The innermost statement around `where`.
const clang::Stmt* innermost(const clang::SourceManager& sources, const clang::Stmt* stmt,
                             clang::SourceLocation where) {
  if (llvm::isa<clang::LambdaExpr>(stmt)) return stmt;
  for (const clang::Stmt* child : stmt->children())
    if (child != nullptr && child->getSourceRange().isValid() &&
        lies_in(sources, where, expansion_range(sources, *child)))
      return innermost(sources, child, where);
  return stmt;
}

/// The children of `parent` between the pragmas; nothing if a pragma cuts through one.
std::optional<std::vector<const clang::Stmt*>> enclosed_statements(
    const clang::SourceManager& sources, const clang::Stmt& parent, clang::SourceRange range) {
  std::vector<const clang::Stmt*> inside;
  for (const clang::Stmt* child : parent.children()) {
    if (child == nullptr || child->getSourceRange().isInvalid()) continue;
    const bool begins = lies_in(sources, child->getBeginLoc(), range);
    if (begins != lies_in(sources, expansion_range(sources, *child).getEnd(), range)) return {};
    if (begins) inside.push_back(child);
  }
  const bool is_whole = llvm::isa<clang::CompoundStmt>(parent)
                            ? lies_in(sources, range.getEnd(), expansion_range(sources, parent))
                            : inside.size() == 1 && !llvm::isa<clang::Expr>(parent);
  return is_whole ? std::optional(inside) : std::nullopt;
}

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

bool is_marked_constexpr(const clang::FunctionDecl& function) {
  return function.isConstexpr() && !clang::isLambdaCallOperator(&function);
}

bool lies_in(const clang::SourceManager& sources, clang::SourceLocation where,
             clang::SourceRange range) {
  return where.isValid() &&
         sources.isPointWithin(sources.getExpansionLoc(where), range.getBegin(), range.getEnd());
}

std::vector<const clang::FunctionDecl*> find_functions(clang::ASTContext& context,
                                                       const std::vector<Marks>& marks) {
  const clang::SourceManager& sources = context.getSourceManager();
  FunctionFinder finder(sources, llvm::none_of(marks, [&](const Marks& pair) {
                          return sources.isInSystemHeader(pair.opening);
                        }));
  finder.TraverseAST(context);
  return {finder.functions.begin(), finder.functions.end()};
}

std::vector<Site> find_sites(clang::ASTContext& context,
                             const std::vector<const clang::FunctionDecl*>& functions,
                             const Marks& pair) {
  const clang::SourceManager& sources = context.getSourceManager();
  std::vector<Site> sites;
  const clang::SourceRange range(pair.opening, pair.closing);
  bool is_placed = false;
  bool is_whole = true;

  for (const clang::FunctionDecl* function : functions) {
    const clang::Stmt* body = function->getBody();
    if (body->getSourceRange().isInvalid() ||
        !lies_in(sources, pair.opening, expansion_range(sources, *body)))
      continue;
    const clang::Stmt* parent = innermost(sources, body, pair.opening);
    // A region in a lambda or a local class belongs to that inner function.
    if (llvm::isa<clang::LambdaExpr, clang::DeclStmt>(parent)) continue;
    const auto statements = enclosed_statements(sources, *parent, range);
    is_placed = true;
    // An instantiation lacks the branches that `if constexpr` discards.
    is_whole = is_whole && (statements || function->isTemplateInstantiation());
    if (statements && !function->isDependentContext())
      sites.push_back({function, range, *statements});
  }
  if (!is_placed)
    report_error(context.getDiagnostics(), pair.opening, "'#pragma scop' is not inside a function");
  else if (!is_whole)
    report_error(context.getDiagnostics(), pair.closing,
                 "'#pragma endscop' is not in the same block as its '#pragma scop'");
  return sites;
}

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
