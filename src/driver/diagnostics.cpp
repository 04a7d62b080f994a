#include "driver/diagnostics.h"

namespace toroid {

void Diagnostics::report(llvm::SourceMgr::DiagKind kind, const Location& location,
                         const std::string& message) {
  has_errors_ = has_errors_ || kind == llvm::SourceMgr::DK_Error;
  llvm::SourceMgr sources;
  std::string resolved;
  const unsigned file =
      kind == llvm::SourceMgr::DK_Note ? 0 : sources.AddIncludeFile(location.file, {}, resolved);
  const llvm::SMLoc place =
      file == 0 ? llvm::SMLoc()
                : sources.FindLocForLineAndColumn(file, location.line, location.column);
  if (place.isValid())
    sources.PrintMessage(*out_, place, kind, message);
  else
    llvm::SMDiagnostic(
        location.file + ":" + std::to_string(location.line) + ":" + std::to_string(location.column),
        kind, message)
        .print(nullptr, *out_);
}

void Diagnostics::report(bool is_error, const std::string& headline, const Refusal& refusal) {
  report(is_error ? llvm::SourceMgr::DK_Error : llvm::SourceMgr::DK_Warning, refusal.location,
         headline + ": " + refusal.reason);
  report(llvm::SourceMgr::DK_Note, refusal.location, refusal.remedy);
}

}  // namespace toroid
