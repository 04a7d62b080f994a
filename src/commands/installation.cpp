#include "commands/installation.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace toroid {

Installation find_installation(const char* argv0) {
  static int anchor = 0;
  const std::string program = llvm::sys::fs::getMainExecutable(argv0, &anchor);
  const llvm::StringRef bin = llvm::sys::path::parent_path(program);
  const std::string prefix = llvm::sys::path::parent_path(bin).str();
  return {bin.str(), prefix + "/include", prefix + "/lib"};
}

}  // namespace toroid
