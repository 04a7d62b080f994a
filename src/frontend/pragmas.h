#pragma once

#include <clang/Lex/Preprocessor.h>

#include "frontend/frontend.h"

namespace toroid::frontend {

/// A matched pair of pragmas.
struct Marks {
  clang::SourceLocation opening;
  clang::SourceLocation closing;
  std::vector<Clauses> clauses;
};

/// `#pragma toroid data`, which applies to the next statement.
struct DataPragma {
  clang::SourceLocation where;
  /// The expressions in its `discard` clause.
  std::vector<std::string> discarded;
};

/// A pragma outside system headers that is not ours.
struct ForeignPragma {
  clang::SourceLocation where;
  /// What follows the word `pragma`, also for a `_Pragma` in a macro.
  std::string text;
};

/// What the preprocessor has seen so far.
struct PragmaLog {
  std::vector<Marks> marks;
  /// From the start of each pragma to the end of its line.
  std::vector<clang::SourceRange> lines;
  std::vector<DataPragma> data;
  /// Of each `#pragma toroid host`.
  std::vector<clang::SourceLocation> host;
  std::vector<ForeignPragma> foreign;
  std::vector<Clauses> pending_clauses;
  clang::SourceLocation pending_location;
};

/// Makes `preprocessor` record toroid's pragmas in `log`, and report those that do not pair up.
void watch_pragmas(clang::Preprocessor& preprocessor, PragmaLog& log);

/// Reports the pragmas that are still open at the end of the file.
void finish_pragmas(clang::DiagnosticsEngine& diagnostics, const PragmaLog& log);

void report_error(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where,
                  llvm::StringRef message);

Location locate(const clang::SourceManager& sources, clang::SourceLocation where);

}  // namespace toroid::frontend
