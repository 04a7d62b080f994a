#include "commands/installation.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace toroid {

Installation installation_around(const std::string& file) {
  const std::filesystem::path prefix = std::filesystem::canonical(file).parent_path().parent_path();
  return {prefix / "bin", prefix / "lib/toroid/include", prefix / "lib"};
}

Installation find_installation(const char* argv0) {
  static int anchor = 0;
  return installation_around(llvm::sys::fs::getMainExecutable(argv0, &anchor));
}

}  // namespace toroid
