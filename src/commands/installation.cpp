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

void check_translator_options(const Installation& installation, const Words& options) {
  if (options.empty()) return;
  const TemporaryFolder folder;
  // --version ends the run once the options before it have been read.
  run_process(Words{installation.bin + "/toroid"} + options + Words{"--version"},
              {.output = folder / "output", .error = folder / "errors"});
  if (const std::string errors = read_file(folder / "errors"); !errors.empty())
    throw std::runtime_error(llvm::StringRef(errors).split("toroid: ").second.rtrim().str());
}

}  // namespace toroid
