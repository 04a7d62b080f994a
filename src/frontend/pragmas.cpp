#include "frontend/pragmas.h"

namespace toroid::frontend {
namespace {

bool is_open(const PragmaLog& log) {
  return !log.marks.empty() && log.marks.back().closing.isInvalid();
}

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
