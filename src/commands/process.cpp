#include "commands/process.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <stdexcept>

namespace toroid {

int run_process(const Words& command, const Streams& streams, unsigned timeout_seconds) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) throw std::runtime_error("cannot find the program '" + command.front() + "'");
  // LLVM opens a redirection without truncating it.
  for (const auto& old : {streams.output, streams.error})
    if (old && llvm::sys::fs::remove(*old))
      throw std::runtime_error("cannot replace '" + *old + "'");
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const std::vector<std::optional<llvm::StringRef>> redirects{streams.input, streams.output,
                                                              streams.error};
  std::string problem;
  const int status = llvm::sys::ExecuteAndWait(*program, words, std::nullopt, redirects,
                                               timeout_seconds, 0, &problem);
  if (status < 0) throw std::runtime_error("'" + command.front() + "' failed: " + problem);
  return status;
}

std::string read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw std::runtime_error("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> made;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("toroid", made))
    throw std::runtime_error("cannot make a temporary folder: " + error.message());
  path_ = made.str();
}

TemporaryFolder::~TemporaryFolder() { std::ignore = llvm::sys::fs::remove_directories(path_); }

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace toroid
