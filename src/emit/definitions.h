#pragma once

#include <map>
#include <string>

namespace toroid {

/// The generated definitions of one region. Candidates often need the same code; it is kept once.
class Definitions {
 public:
  explicit Definitions(std::string prefix) : prefix_(std::move(prefix)) {}

  /// Adds `text`, in which each '@' stands for its name, and returns that name.
  std::string define(const std::string& kind, const std::string& text);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string prefix_;
  std::map<std::string, std::string> names_;
  std::map<std::string, int> counts_;
  std::string text_;
};

}  // namespace toroid
