#pragma once

#include <clang/AST/ASTContext.h>

#include "frontend/pragmas.h"
#include "frontend/uses.h"

namespace toroid::frontend {

/// A region's statements in one function, or in one instantiation of a template.
struct Site {
  const clang::FunctionDecl* function = nullptr;
  clang::SourceRange range;
  std::vector<const clang::Stmt*> statements;
  /// Shared with the loops inside, each of which is read on its own.
  std::shared_ptr<UseCache> uses = std::make_shared<UseCache>();
};

/// The same statements in each instantiation of their function.
using Sites = std::vector<Site>;

/// The functions with bodies: templates, their instantiations and lambdas too. Those in system
/// headers count only if some of `marks` are in one.
std::vector<const clang::FunctionDecl*> find_functions(clang::ASTContext& context,
                                                       const std::vector<Marks>& marks);

/// Reports an error if the pragmas do not enclose whole statements of one block.
std::vector<Site> find_sites(clang::ASTContext& context,
                             const std::vector<const clang::FunctionDecl*>& functions,
                             const Marks& pair);

/// Whether it must stay usable in constant expressions. A lambda is so only as long as it can be.
bool is_marked_constexpr(const clang::FunctionDecl& function);

/// Whether the expansion of `where` lies in `range`.
bool lies_in(const clang::SourceManager& sources, clang::SourceLocation where,
             clang::SourceRange range);

}  // namespace toroid::frontend
