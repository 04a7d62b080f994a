#pragma once

#include <array>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace toroid {

using Words = std::vector<std::string>;

/// Files for a process's standard streams; without one, it shares the caller's.
struct Streams {
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> error;
};

/// Runs a program from PATH, without a shell, and returns its exit status. Throws
/// std::runtime_error if it cannot start, is killed, or outlasts `timeout_seconds` (0 is no limit).
int run_process(const Words& command, const Streams& streams = {}, unsigned timeout_seconds = 0);

/// Holds back an interrupt until its scope ends, so that the destructors of later objects run. The
/// signal goes on to the child of run_process, which throws.
class DeferredInterrupts {
 public:
  DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();

 private:
  std::array<struct sigaction, 3> previous_{};
};

/// "-" is standard input. Throws std::runtime_error.
std::string read_file(const std::string& path);

/// Makes the file's folder too. Throws std::runtime_error.
void create_file(const std::string& path, const std::string& text);

/// A new empty folder that goes away with everything in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

Words operator+(Words left, const Words& right);

}  // namespace toroid
