#include "commands/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace toroid {
namespace {

constexpr std::array kInterrupts{SIGHUP, SIGINT, SIGTERM};

volatile std::sig_atomic_t deferred_signal = 0;
volatile std::sig_atomic_t running_child = 0;

extern "C" void defer_signal(int signal) {
  deferred_signal = signal;
  if (running_child != 0) kill(running_child, signal);
}

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
  for (const auto [signal, previous] : llvm::zip_equal(kInterrupts, previous_)) {
    sigaction(signal, nullptr, &previous);
    // A signal that the caller ignores, as under nohup, stays ignored.
    if (previous.sa_handler != SIG_IGN) std::signal(signal, defer_signal);
  }
}

DeferredInterrupts::~DeferredInterrupts() {
  for (const auto [signal, previous] : llvm::zip_equal(kInterrupts, previous_))
    sigaction(signal, &previous, nullptr);
  if (deferred_signal != 0) std::raise(deferred_signal);
}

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
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(*program, words, std::nullopt, redirects, 0, &problem);
  running_child = child.Pid;
  if (child.Pid != 0 && deferred_signal != 0) kill(child.Pid, deferred_signal);
  const auto limit = timeout_seconds == 0 ? std::nullopt : std::optional(timeout_seconds);
  const int status = child.Pid == 0 ? -1 : llvm::sys::Wait(child, limit, &problem).ReturnCode;
  running_child = 0;
  if (status < 0) throw std::runtime_error("'" + command.front() + "' failed: " + problem);
  return status;
}

std::string read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    throw std::runtime_error("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void create_file(const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw std::runtime_error("cannot write '" + path + "': " + std::strerror(errno));
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> made;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("toroid", made))
    throw std::runtime_error("cannot make a temporary folder: " + error.message());
  path_ = std::filesystem::absolute(made.str().str());
}

TemporaryFolder::~TemporaryFolder() { std::ignore = llvm::sys::fs::remove_directories(path_); }

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace toroid
