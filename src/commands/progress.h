#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace toroid {

/// Says on standard error how far a long job has come. On a terminal each step replaces the last,
/// and elsewhere it gets a line of its own. It needs no library.
class Progress {
 public:
  explicit Progress(std::size_t steps) : steps_(steps) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void begin_step(const std::string& name) {
    name_ = "[" + std::to_string(++begun_) + "/" + std::to_string(steps_) + "] " + name;
    if (is_terminal_)
      show(name_);
    else
      std::fprintf(stderr, "%s\n", name_.c_str());
  }

  /// What the step is doing now. Only a terminal shows it.
  void describe(const std::string& detail) const { show(name_ + ": " + detail); }

  /// Call it before printing anything else.
  void clear() const { show(""); }

 private:
  void show(const std::string& text) const {
    if (is_terminal_) std::fprintf(stderr, "\r\033[K%s", text.c_str());
  }

  std::size_t steps_;
  std::size_t begun_ = 0;
  std::string name_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace toroid
