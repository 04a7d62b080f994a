#pragma once

#include <llvm/Support/SourceMgr.h>

#include <functional>
#include <optional>

#include "model/refusal.h"

namespace toroid {

/// An error, a warning or a note. Its location is empty if it is about no place in a file.
struct Message {
  llvm::SourceMgr::DiagKind kind = llvm::SourceMgr::DK_Error;
  Location location;
  std::string text;
};

using MessageSink = std::function<void(const Message&)>;

/// One line of --diagnostics=json, without its line break.
std::string to_json_line(const Message& message);

/// Returns nothing for any other text.
std::optional<Message> from_json_line(llvm::StringRef line);

/// Turns colours on standard error on or off. The compiler's flags, such as
/// -fdiagnostics-color=always, come first; then NO_COLOR; then whether it is a terminal.
void choose_colours(const std::vector<std::string>& flags);

}  // namespace toroid
