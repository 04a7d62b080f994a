#pragma once

#include <clang/Frontend/FrontendAction.h>

#include "commands/message.h"

namespace toroid::frontend {

/// Runs `action` on `path` as a compiler with these flags would parse it, and returns whether there
/// was no error. The flags are gcc's or Clang's; if they hold -cc1, they are those of Clang's front
/// end. Nothing is written but errors, which go to `sink`, or without one to standard error.
bool run_clang(const std::string& path, const std::vector<std::string>& flags,
               std::unique_ptr<clang::FrontendAction> action, const MessageSink& sink);

}  // namespace toroid::frontend
