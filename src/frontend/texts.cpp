#include "frontend/texts.h"

#include <llvm/Support/Regex.h>

namespace toroid::frontend {
namespace {

/// Whether the source range of `stmt` stops short of its semicolon.
bool lacks_semicolon(const clang::Stmt* stmt) {
  if (llvm::isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(stmt)) return false;
  const clang::Stmt* last = nullptr;
  for (const clang::Stmt* child : stmt->children()) last = child != nullptr ? child : last;
  return llvm::isa<clang::Expr>(stmt) || last == nullptr || lacks_semicolon(last);
}

/// Compilers end a line at a lone carriage return too. This keeps every offset.
std::string with_line_feeds(std::string text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1))
    if (text[at + 1] != '\n') text[at] = '\n';
  return text;
}

}  // namespace

std::optional<Span> TextLog::span(const clang::Stmt& stmt,
                                  const clang::LangOptions& language) const {
  const clang::CharSourceRange range = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(stmt.getSourceRange()), *sources_, language);
  // In a macro's argument, a statement has a range in the file, but is not a statement there.
  if (range.isInvalid() || range.getBegin() != sources_->getExpansionLoc(stmt.getBeginLoc()))
    return {};
  if (!lacks_semicolon(&stmt)) return span(range.getBegin(), range.getEnd());
  const std::optional<clang::Token> next =
      clang::Lexer::findNextToken(stmt.getEndLoc(), *sources_, language);
  return next && next->is(clang::tok::semi) ? span(range.getBegin(), next->getEndLoc())
                                            : std::nullopt;
}

std::optional<Span> TextLog::span(clang::SourceLocation begin, clang::SourceLocation end) const {
  const auto [file, first] = sources_->getDecomposedExpansionLoc(begin);
  const auto [other_file, last] = sources_->getDecomposedExpansionLoc(end);
  const auto position = positions_.find(file);
  if (file != other_file || position == positions_.end() || last < first) return {};
  return Span{position->second, first, last};
}

void TextLog::LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                               clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID previous,
                               clang::SourceLocation /*where*/) {
  const clang::OptionalFileEntryRef entry = sources_->getFileEntryRefForID(file);
  if (reason != LexedFileChangeReason::EnterFile || !entry) return;
  if (const auto parent = positions_.find(previous);
      parent != positions_.end() && !(*texts_)[parent->second].includes.empty())
    (*texts_)[parent->second].includes.back().entered = texts_->size();
  positions_[file] = texts_->size();
  texts_->push_back({entry->getName().str(), entry->getFileEntry().tryGetRealPathName().str(),
                     with_line_feeds(sources_->getBufferData(file).str())});
}

void TextLog::FileChanged(clang::SourceLocation where, FileChangeReason /*reason*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/) {
  const std::optional<Span> place = span(where, where);
  if (!place || !sources_->getSLocEntry(sources_->getFileID(sources_->getExpansionLoc(where)))
                     .getFile()
                     .hasLineDirectives())
    return;
  const clang::PresumedLoc presumed = sources_->getPresumedLoc(where);
  (*texts_)[place->text].marks.push_back(
      {place->begin, presumed.getLine(), presumed.getFilename()});
}

void TextLog::PragmaDirective(clang::SourceLocation hash, clang::PragmaIntroducerKind introducer) {
  static const llvm::Regex pattern("^#[ \t]*pragma[ \t]+once");
  const std::optional<Span> place = span(hash, hash);
  if (!place || introducer != clang::PIK_HashPragma) return;
  Text& text = (*texts_)[place->text];
  llvm::SmallVector<llvm::StringRef> match;
  if (pattern.match(llvm::StringRef(text.contents).drop_front(place->begin).split('\n').first,
                    &match))
    text.pragma_once = {place->text, place->begin, place->begin + match[0].size()};
}

void TextLog::InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/,
                                 llvm::StringRef /*name*/, bool is_angled,
                                 clang::CharSourceRange /*name_range*/,
                                 clang::OptionalFileEntryRef file, llvm::StringRef search_path,
                                 llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
                                 bool /*imports_module*/,
                                 clang::SrcMgr::CharacteristicKind /*kind*/) {
  std::optional<Span> line = span(hash, hash);
  if (!line || !file) return;
  // A comment after the name may run over several lines, so it stays where it is.
  Text& text = (*texts_)[line->text];
  const llvm::StringRef rest = llvm::StringRef(text.contents).drop_front(line->begin);
  const std::size_t opening = rest.find_first_of("<\"\n");
  line->end += opening >= rest.size() || rest[opening] == '\n'
                   ? std::min(opening, rest.size())
                   : rest.find_first_of(">\"", opening + 1) + 1;
  const clang::OptionalFileEntryRef includer =
      sources_->getFileEntryRefForID(sources_->getFileID(hash));
  const bool is_beside = !is_angled && includer && search_path == includer->getDir().getName();
  text.includes.push_back({*line, is_beside, file->getFileEntry().tryGetRealPathName().str(), {}});
}

}  // namespace toroid::frontend
