#pragma once

#include <clang/AST/Decl.h>

#include <map>

namespace toroid::frontend {

/// What one function does with a variable.
struct Uses {
  bool may_change = false;  ///< After its initialisation.
  bool escapes = false;     ///< A pointer or a reference to it may exist.
  /// Code may reach it without a mention: a constructor, a destructor or a cleanup function has it.
  bool escapes_unnamed = false;
  std::vector<clang::SourceLocation> mentions;
  /// The mentions that do more than overwrite it.
  std::vector<clang::SourceLocation> reads;
};

using UseMap = llvm::DenseMap<const clang::ValueDecl*, Uses>;

/// The uses of every variable that `function` declares or mentions, lambdas included.
UseMap find_uses(const clang::FunctionDecl& function);

/// The sizes of variable-length arrays in a type, or in that of a variable or a typedef. The syntax
/// tree shows only some of them as children.
std::vector<const clang::Expr*> sizes_in(clang::QualType type);
std::vector<const clang::Expr*> sizes_in(const clang::Decl& decl);

/// Remembers what `find_uses` gives.
class UseCache {
 public:
  UseMap& of(const clang::FunctionDecl& function);

 private:
  std::map<const clang::FunctionDecl*, UseMap> known_;
};

/// The function whose body holds `decl`, looking through lambdas; null for a global.
const clang::FunctionDecl* outermost_function(const clang::Decl& decl);

}  // namespace toroid::frontend
