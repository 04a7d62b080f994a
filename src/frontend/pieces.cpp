#include "frontend/pieces.h"

#include <clang/AST/DeclCXX.h>

#include "frontend/uses.h"

namespace toroid::frontend {
namespace {

/// Whether `stmt` declares a name that code after `end` may mention, or an object with a
/// destructor.
bool outlives(const clang::SourceManager& sources, const clang::DeclStmt& stmt, const UseMap& uses,
              clang::SourceLocation end) {
  return llvm::any_of(stmt.decls(), [&](const clang::Decl* decl) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
    return variable == nullptr || llvm::isa<clang::DecompositionDecl>(variable) ||
           variable->getType().isDestructedType() != clang::QualType::DK_none ||
           llvm::any_of(uses.lookup(variable).mentions, [&](clang::SourceLocation mention) {
             return !lies_in(sources, mention, {sources.getExpansionLoc(stmt.getBeginLoc()), end});
           });
  });
}

/// It is better distributed as a temporary, which has no entry and no exit.
bool declares_scratch_array(const clang::Stmt* stmt) {
  const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(stmt);
  return declarations != nullptr &&
         llvm::any_of(declarations->decls(), [](const clang::Decl* decl) {
           const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
           return variable != nullptr && variable->hasLocalStorage() &&
                  variable->getType()->isArrayType() && !variable->hasInit();
         });
}

/// A region may be unable to take such a declaration, and need not if it stands in front.
bool is_more_than_storage(const clang::Stmt& declarations) {
  return llvm::any_of(llvm::cast<clang::DeclStmt>(declarations).decls(),
                      [](const clang::Decl* decl) {
                        const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
                        return variable == nullptr || !variable->hasLocalStorage() ||
                               (variable->hasInit() &&
                                (!variable->getType()->isArithmeticType() ||
                                 variable->getInit()->HasSideEffects(decl->getASTContext())));
                      });
}

}  // namespace

std::vector<Piece> cut_at_declarations(const clang::SourceManager& sources, const Sites& sites) {
  if (sites.empty()) return {};
  const std::vector<const clang::Stmt*>& statements = sites.front().statements;
  // An instantiation lacks the branches that `if constexpr` discards.
  if (llvm::any_of(sites,
                   [&](const Site& site) { return site.statements.size() != statements.size(); }))
    return {{sites.front().range, sites}};
  std::vector<UseMap> uses;
  for (const Site& site : sites) uses.push_back(find_uses(*site.function));
  const std::size_t leading =
      llvm::find_if_not(statements, llvm::IsaPred<clang::DeclStmt>) - statements.begin();
  const std::size_t first_scratch =
      llvm::find_if(statements, declares_scratch_array) - statements.begin();

  std::vector<Piece> pieces;
  clang::SourceLocation end = sites.front().range.getEnd();
  std::size_t past = statements.size();
  const auto add_piece = [&](std::size_t first, clang::SourceLocation begin) {
    if (first == past && (first > 0 || !pieces.empty())) return;
    Piece& piece = *pieces.insert(pieces.begin(), {{begin, end}});
    for (const Site& site : sites)
      piece.sites.push_back({site.function,
                             piece.range,
                             {site.statements.begin() + first, site.statements.begin() + past}});
  };
  for (std::size_t at = statements.size(); at-- > 0;) {
    if (!llvm::isa<clang::DeclStmt>(statements[at]) || !statements[at]->getEndLoc().isFileID())
      continue;
    const bool stays_outside =
        (at < leading && (at < first_scratch || is_more_than_storage(*statements[at]))) ||
        llvm::any_of(llvm::zip(sites, uses), [&](const auto& instance) {
          const auto& [site, own_uses] = instance;
          return outlives(sources, llvm::cast<clang::DeclStmt>(*site.statements[at]), own_uses,
                          end);
        });
    if (!stays_outside) continue;
    add_piece(at + 1, statements[at]->getEndLoc().getLocWithOffset(1));
    end = sources.getExpansionLoc(statements[at]->getBeginLoc());
    past = at;
  }
  add_piece(0, sites.front().range.getBegin());
  return pieces;
}

}  // namespace toroid::frontend
