#pragma once

#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>

#include "frontend/frontend.h"

namespace toroid::frontend {

/// Records the files that the preprocessor reads, and how they include each other.
class TextLog : public clang::PPCallbacks {
 public:
  TextLog(const clang::SourceManager& sources, std::vector<Text>& texts)
      : sources_(&sources), texts_(&texts) {}

  /// Nothing if the two places are not in the same file.
  [[nodiscard]] std::optional<Span> span(clang::SourceLocation begin,
                                         clang::SourceLocation end) const;

  /// The text of a statement, with its final semicolon. Nothing if a macro holds either end along
  /// with other code.
  [[nodiscard]] std::optional<Span> span(const clang::Stmt& stmt,
                                         const clang::LangOptions& language) const;

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID previous,
                        clang::SourceLocation where) override;
  void FileChanged(clang::SourceLocation where, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID previous) override;
  void PragmaDirective(clang::SourceLocation hash, clang::PragmaIntroducerKind introducer) override;
  void InclusionDirective(clang::SourceLocation hash, const clang::Token& keyword,
                          llvm::StringRef name, bool is_angled, clang::CharSourceRange name_range,
                          clang::OptionalFileEntryRef file, llvm::StringRef search_path,
                          llvm::StringRef relative_path, const clang::Module* module,
                          bool imports_module, clang::SrcMgr::CharacteristicKind kind) override;

 private:
  const clang::SourceManager* sources_;
  std::vector<Text>* texts_;
  llvm::DenseMap<clang::FileID, std::size_t> positions_;
};

}  // namespace toroid::frontend
