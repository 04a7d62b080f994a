#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace toroid {

/// Source text under construction. A line that ends in '{' indents the next ones, and a line that
/// starts with '}' closes that.
class Code {
 public:
  /// Adds each line of `text`.
  void add(llvm::StringRef text);

  /// Adds `filled(text, values)`.
  void add(llvm::StringRef text, const std::map<std::string, std::string>& values);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  int depth_ = 0;
};

/// `text` with each `$name` or `${name}` replaced.
std::string filled(llvm::StringRef text, const std::map<std::string, std::string>& values);

std::string replaced(llvm::StringRef text, char placeholder, llvm::StringRef value);

/// `text` as a C string literal, in ASCII and without trigraphs.
std::string string_literal(llvm::StringRef text);

std::string join(const std::vector<std::string>& parts, llvm::StringRef separator = ", ");

}  // namespace toroid
