#include "frontend/sites.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/RecursiveASTVisitor.h>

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

}  // namespace toroid::frontend
