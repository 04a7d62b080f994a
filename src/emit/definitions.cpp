#include "emit/definitions.h"

#include "emit/code.h"

namespace toroid {

std::string Definitions::define(const std::string& kind, const std::string& text) {
  const auto [entry, is_new] = names_.try_emplace(text);
  if (!is_new) return entry->second;
  const int earlier = counts_[kind]++;
  entry->second = prefix_ + "_" + kind + (earlier == 0 ? "" : std::to_string(earlier + 1));
  text_ += replaced(text, '@', entry->second) + "\n";
  return entry->second;
}

}  // namespace toroid
