#include "commands/message.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/WithColor.h>

#include <array>

namespace toroid {
namespace {

/// In the order of llvm::SourceMgr::DiagKind.
constexpr std::array<llvm::StringRef, 4> kKinds{"error", "warning", "remark", "note"};

std::string as_utf8(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

}  // namespace

std::string to_json_line(const Message& message) {
  const llvm::json::Value object = llvm::json::Object{{"kind", kKinds.at(message.kind)},
                                                      {"file", as_utf8(message.location.file)},
                                                      {"line", message.location.line},
                                                      {"column", message.location.column},
                                                      {"message", as_utf8(message.text)}};
  return llvm::formatv("{0}", object);
}

std::optional<Message> from_json_line(llvm::StringRef line) {
  const std::optional<llvm::json::Value> value = llvm::expectedToOptional(llvm::json::parse(line));
  if (!value) return {};
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(*value, root);
  Message message;
  std::string kind;
  if (!fields || !fields.map("kind", kind) || !fields.map("file", message.location.file) ||
      !fields.map("line", message.location.line) ||
      !fields.map("column", message.location.column) || !fields.map("message", message.text) ||
      !llvm::is_contained(kKinds, kind))
    return {};
  message.kind = static_cast<llvm::SourceMgr::DiagKind>(llvm::find(kKinds, kind) - kKinds.begin());
  return message;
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
