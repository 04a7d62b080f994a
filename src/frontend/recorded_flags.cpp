#include "frontend/recorded_flags.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <stdexcept>

namespace toroid {

std::vector<std::string> recorded_flags(const std::string& directory, const std::string& path) {
  const std::string file = directory + "/compile_commands.json";
  std::string problem;
  auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      file, problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw std::runtime_error("cannot read '" + file + "': " + problem);
  const auto commands =
      clang::tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem())
          ->getCompileCommands(path);
  if (commands.empty() || commands.front().CommandLine.empty())
    throw std::runtime_error("'" + file + "' has no entry for '" + path + "'");
  std::vector<std::string> flags(commands.front().CommandLine.begin() + 1,
                                 commands.front().CommandLine.end());
  flags.push_back("-working-directory=" + commands.front().Directory);
  return flags;
}

}  // namespace toroid
