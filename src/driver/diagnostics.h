#pragma once

#include <llvm/Support/SourceMgr.h>

#include "model/refusal.h"

namespace toroid {

/// Prints messages about source files as Clang does, with the line and a caret.
class Diagnostics {
 public:
  explicit Diagnostics(llvm::raw_ostream& out) : out_(&out) {}

  void report(llvm::SourceMgr::DiagKind kind, const Location& location, const std::string& message);

  /// `headline`, the reason, and the remedy as a note.
  void report(bool is_error, const std::string& headline, const Refusal& refusal);

  [[nodiscard]] bool has_errors() const { return has_errors_; }

 private:
  llvm::raw_ostream* out_;
  bool has_errors_ = false;
};

}  // namespace toroid
