#include "model/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace toroid {

std::string unreserved_name(std::string_view wanted) {
  std::string name;
  for (const char letter : wanted) {
    if (llvm::isAlnum(letter))
      name += letter;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  static const llvm::Regex reserved(
      "^([0-9].*|(c|t|x|e|lo|hi|to_lo|to_hi)[0-9]+(_end)?|.*_(stride|first)[0-9]*|frame|block|"
      "(toroid|TOROID).*)$");
  if (!name.empty() && !reserved.match(name)) return name;
  return "v_" + name + (name.empty() ? "" : "_");
}

std::string Names::fresh(std::string_view wanted) {
  const std::string stem = unreserved_name(wanted);
  std::string name = stem;
  for (int& copy = last_copy_.try_emplace(stem, 1).first->second; !taken_.insert(name).second;)
    name = stem + (stem.back() == '_' ? "" : "_") + std::to_string(++copy);
  return name;
}

}  // namespace toroid
