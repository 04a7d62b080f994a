#include "emit/code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace toroid {

void Code::add(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> lines;
  text.trim('\n').split(lines, '\n');
  for (llvm::StringRef line : lines) {
    line = line.trim();
    if (line.starts_with("}")) --depth_;
    if (!line.empty() && !line.starts_with("#"))
      text_.append(2 * static_cast<std::size_t>(depth_), ' ');
    text_ += line.str() + "\n";
    if (line.ends_with("{")) ++depth_;
  }
}

void Code::add(llvm::StringRef text, const std::map<std::string, std::string>& values) {
  add(filled(text, values));
}

std::string filled(llvm::StringRef text, const std::map<std::string, std::string>& values) {
  std::string start;
  for (std::size_t dollar = text.find('$'); dollar != llvm::StringRef::npos;
       dollar = text.find('$')) {
    start += text.take_front(dollar);
    text = text.drop_front(dollar + 1);
    const bool is_braced = text.consume_front("{");
    const llvm::StringRef name =
        text.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
    start += values.at(name.str());
    text = text.drop_front(name.size() + (is_braced ? 1 : 0));
  }
  return start + text.str();
}

std::string replaced(llvm::StringRef text, char placeholder, llvm::StringRef value) {
  llvm::SmallVector<llvm::StringRef> parts;
  text.split(parts, placeholder);
  return llvm::join(parts, value);
}

std::string string_literal(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  return "\"" + replaced(escaped, '?', "\\?") + "\"";
}

std::string join(const std::vector<std::string>& parts, llvm::StringRef separator) {
  return llvm::join(parts, separator);
}

}  // namespace toroid
