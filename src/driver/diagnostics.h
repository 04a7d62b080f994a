#pragma once

#include "commands/message.h"

namespace toroid {

/// Prints messages about source files.
class Diagnostics {
 public:
  enum class Format : std::uint8_t {
    Text,  ///< As Clang does, with the line and a caret.
    Json,  ///< One object on each line.
  };

  explicit Diagnostics(llvm::raw_ostream& out, Format format = Format::Text)
      : out_(&out), format_(format) {}

  void report(llvm::SourceMgr::DiagKind kind, const Location& location, const std::string& message);

  /// `headline`, the reason, and the remedy as a note.
  void report(bool is_error, const std::string& headline, const Refusal& refusal);

  /// Takes the parser's messages. It is empty if Clang should print them itself.
  [[nodiscard]] MessageSink sink();

  [[nodiscard]] bool has_errors() const { return has_errors_; }

 private:
  llvm::raw_ostream* out_;
  Format format_;
  bool has_errors_ = false;
};

}  // namespace toroid
