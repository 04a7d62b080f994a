#include "driver/diagnostics.h"

#include <llvm/Support/FileSystem.h>

namespace toroid {

void Diagnostics::report(llvm::SourceMgr::DiagKind kind, const Location& location,
                         const std::string& message) {
  has_errors_ = has_errors_ || kind == llvm::SourceMgr::DK_Error;
  if (format_ == Format::Json) {
    *out_ << to_json_line({kind, location, message}) + "\n";
    return;
  }
  llvm::SourceMgr sources;
  std::string resolved;
  // A pipe cannot be read again.
  const bool shows_line =
      kind != llvm::SourceMgr::DK_Note && llvm::sys::fs::is_regular_file(location.file);
  const unsigned file = shows_line ? sources.AddIncludeFile(location.file, {}, resolved) : 0;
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

MessageSink Diagnostics::sink() {
  if (format_ == Format::Text) return {};
  return [this](const Message& message) { report(message.kind, message.location, message.text); };
}

}  // namespace toroid
