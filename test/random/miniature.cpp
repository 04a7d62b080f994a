#include "random/miniature.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Regex.h>

#include "emit/code.h"

namespace toroid::random {
namespace {

constexpr long kWorkFactor = 5000;

/// Applies `change` to the list of numbers after each `key`.
std::string with_numbers(llvm::StringRef rest, llvm::StringRef key,
                         llvm::function_ref<long(long)> change) {
  std::string text;
  for (std::size_t at = rest.find(key); at != llvm::StringRef::npos; at = rest.find(key)) {
    text += rest.take_front(at + key.size());
    rest = rest.drop_front(at + key.size());
    for (long old = 0; !rest.consumeInteger(10, old);)
      text += std::to_string(change(old)) + (rest.consume_front(",") ? "," : "");
  }
  return text + rest.str();
}

}  // namespace

std::string in_miniature(std::string translation, long side) {
  translation = with_numbers(translation, " tile=", [&](long old) { return std::min(old, side); });
  translation =
      with_numbers(translation, " picoseconds=", [](long old) { return old * kWorkFactor; });
  return llvm::Regex("#include <toroid/begin_kernels.h>")
      .sub(filled("\\0\n#define TOROID_PASS_TERMS $side\n#define TOROID_PASS_ROWS $side\n"
                  "#define TOROID_PASS_BYTES ($side * 512)",
                  {{"side", std::to_string(side)}}),
           translation);
}

}  // namespace toroid::random
