#pragma once

#include "frontend/sites.h"

namespace toroid::frontend {

/// The program's own pragmas. The syntax tree does not show those of OpenMP, which is off while
/// toroid reads a file, so they are known only by their words.
class Directives {
 public:
  /// `pragmas` must outlive it.
  Directives(clang::ASTContext& context, const PragmaLog& pragmas);

  /// Whether one in the function of `site`, outside the site, has the word `name`.
  [[nodiscard]] bool mention(const Site& site, llvm::StringRef name) const;

  /// The first one in `range` that shares work or data with threads which exist before `site` runs.
  /// `range` is that of the site, or of a function that it calls.
  [[nodiscard]] std::optional<std::string> find_orphan(const Site& site,
                                                       clang::SourceRange range) const;

  [[nodiscard]] bool precede(const clang::Stmt& stmt) const;

  /// Whether the one just before `site` needs the first statement to stay as it is.
  [[nodiscard]] bool claim_first_statement(const Site& site) const;

 private:
  struct Directive {
    clang::SourceLocation where;
    std::vector<llvm::StringRef> words;
    bool is_openmp = false;

    [[nodiscard]] bool has_any(std::initializer_list<llvm::StringRef> wanted) const;
  };

  [[nodiscard]] bool is_just_before(const Directive& directive, clang::SourceLocation place) const;

  const clang::SourceManager* sources_;
  std::vector<Directive> all_;
};

/// Whether an `#if` in `range` picks code by the compiler's name or version. Clang reads the file,
/// but another compiler may build it.
bool depends_on_compiler(const clang::SourceManager& sources, clang::SourceRange range);

}  // namespace toroid::frontend
