#include "driver/diagnostics.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/WithColor.h>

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

void choose_colours(const std::vector<std::string>& flags) {
  const bool is_automatic =
      llvm::errs().has_colors() && llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  bool has_colours = is_automatic;
  for (const std::string& flag : flags) {
    if (flag == "-fdiagnostics-color=auto") has_colours = is_automatic;
    if (flag == "-fdiagnostics-color=always" || flag == "-fdiagnostics-color" ||
        flag == "-fcolor-diagnostics")
      has_colours = true;
    if (flag == "-fdiagnostics-color=never" || flag == "-fno-diagnostics-color" ||
        flag == "-fno-color-diagnostics")
      has_colours = false;
  }
  llvm::errs().enable_colors(has_colours);
  llvm::WithColor::setAutoDetectFunction(
      [](const llvm::raw_ostream& out) { return out.colors_enabled(); });
}

}  // namespace toroid
