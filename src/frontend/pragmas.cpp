#include "frontend/pragmas.h"

namespace toroid::frontend {
namespace {

bool is_open(const PragmaLog& log) {
  return !log.marks.empty() && log.marks.back().closing.isInvalid();
}

/// The expressions of "discard(a, b.get())"; nothing if `text` is neither that nor empty.
std::optional<std::vector<std::string>> parse_discards(llvm::StringRef text) {
  if (text.empty()) return std::vector<std::string>{};
  if (!text.consume_front("discard")) return {};
  text = text.ltrim();
  if (!text.consume_front("(") || !text.consume_back(")")) return {};
  std::vector<std::string> expressions(1);
  int depth = 0;
  for (const char letter : text) {
    depth += llvm::StringRef("([{").count(letter) - llvm::StringRef(")]}").count(letter);
    if (depth < 0) return {};
    if (letter == ',' && depth == 0)
      expressions.emplace_back();
    else if (letter != ' ' || !expressions.back().empty())
      expressions.back() += letter;
  }
  return depth == 0 && !llvm::is_contained(expressions, "") ? std::optional(expressions)
                                                            : std::nullopt;
}

/// Sees every pragma before its handler does.
class PragmaWatcher : public clang::PPCallbacks {
 public:
  PragmaWatcher(const clang::Preprocessor& preprocessor, PragmaLog& log)
      : preprocessor_(&preprocessor), log_(&log) {}

  void PragmaDirective(clang::SourceLocation where, clang::PragmaIntroducerKind /*kind*/) override {
    const clang::SourceManager& sources = preprocessor_->getSourceManager();
    where = sources.getExpansionLoc(where);
    // Lexer is the only kind of PreprocessorLexer.
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast)
    const auto* lexer = static_cast<const clang::Lexer*>(preprocessor_->getCurrentLexer());
    if (!sources.isInSystemHeader(where))
      log_->foreign.push_back({where, lexer != nullptr ? rest_of_line(*lexer) : ""});
  }

 private:
  static std::string rest_of_line(const clang::Lexer& lexer) {
    const llvm::StringRef text =
        lexer.getBuffer().drop_front(lexer.getBufferLocation() - lexer.getBuffer().data());
    std::size_t end = text.find_first_of("\r\n");
    while (end != llvm::StringRef::npos && text.take_front(end).rtrim(" \t\r").ends_with("\\"))
      end = text.find_first_of("\r\n", end + 1);
    return text.take_front(end).str();
  }

  const clang::Preprocessor* preprocessor_;
  PragmaLog* log_;
};

class Handler : public clang::PragmaHandler {
 public:
  Handler(llvm::StringRef name, PragmaLog& log) : PragmaHandler(name), log_(&log) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& token) override {
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    std::string text;
    for (preprocessor.LexUnexpandedToken(token); token.isNot(clang::tok::eod);
         preprocessor.LexUnexpandedToken(token))
      text += (token.hasLeadingSpace() ? " " : "") + preprocessor.getSpelling(token);

    const clang::SourceLocation where = sources.getExpansionLoc(introducer.Loc);
    log_->lines.emplace_back(where, token.getLocation());
    std::erase_if(log_->foreign, [&](const ForeignPragma& other) { return other.where == where; });
    const auto [keyword, rest] = llvm::StringRef(text).trim().split(' ');
    const auto fail = [&](llvm::StringRef message) {
      report_error(preprocessor.getDiagnostics(), where, message);
    };
    if (introducer.Kind != clang::PIK_HashPragma)
      fail("toroid cannot rewrite a _Pragma; write this as a '#pragma' line");
    else if (getName() == "endscop" && !is_open(*log_))
      fail("'#pragma endscop' has no matching '#pragma scop'");
    else if (getName() == "endscop")
      log_->marks.back().closing = where;
    else if (is_open(*log_))
      fail(getName() == "scop" ? "'#pragma scop' is nested inside another region"
                               : "'#pragma toroid' must stand before '#pragma scop', not after it");
    else if (getName() == "scop")
      log_->marks.push_back({where, {}, std::exchange(log_->pending_clauses, {})});
    else if (llvm::StringRef(text).trim() == "host")
      log_->host.push_back(where);
    else if (const auto discarded = parse_discards(rest); keyword == "data" && discarded)
      log_->data.push_back({where, *discarded});
    else if (keyword == "data")
      fail("the only clause of '#pragma toroid data' is discard(POINTER, ...)");
    else
      hold_clauses(where, {locate(sources, where), text});
  }

 private:
  void hold_clauses(clang::SourceLocation where, Clauses clauses) {
    log_->pending_location = where;
    log_->pending_clauses.push_back(std::move(clauses));
  }

  PragmaLog* log_;
};

}  // namespace

void watch_pragmas(clang::Preprocessor& preprocessor, PragmaLog& log) {
  preprocessor.addPPCallbacks(std::make_unique<PragmaWatcher>(preprocessor, log));
  for (const char* name : {"scop", "endscop", "toroid"})
    preprocessor.AddPragmaHandler(std::make_unique<Handler>(name, log).release());
}

void finish_pragmas(clang::DiagnosticsEngine& diagnostics, const PragmaLog& log) {
  if (is_open(log))
    report_error(diagnostics, log.marks.back().opening,
                 "'#pragma scop' has no matching '#pragma endscop'");
  if (!log.pending_clauses.empty())
    report_error(diagnostics, log.pending_location,
                 "'#pragma toroid' is not followed by '#pragma scop'");
}

void report_error(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where,
                  llvm::StringRef message) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message;
}

Location locate(const clang::SourceManager& sources, clang::SourceLocation where) {
  const clang::PresumedLoc place =
      sources.getPresumedLoc(sources.getExpansionLoc(where), /*UseLineDirectives=*/false);
  if (place.isInvalid()) return {};
  return {place.getFilename(), static_cast<int>(place.getLine()),
          static_cast<int>(place.getColumn())};
}

}  // namespace toroid::frontend
