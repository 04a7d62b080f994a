#pragma once

#include "support/harness.h"

namespace toroid::testing {

/// Someone who has only an installation of toroid, which was moved after it was made.
class User {
 public:
  User();

  /// Runs Bash commands in `home()`, with the installation on PATH and as $PREFIX. The first one
  /// that fails ends them. The build tree and the source tree are hidden meanwhile.
  [[nodiscard]] Outcome attempt(const std::string& commands) const;

  /// Requires success, and returns the standard output.
  std::string shell(const std::string& commands) const;

  /// Runs `launch`, a command that starts 3 ranks. Requires `expected` as its output, and that it
  /// has `regions` regions, each of which was distributed and gave work to every rank.
  std::vector<RegionStats> require_distributed_run(const std::string& launch,
                                                   const std::string& expected,
                                                   std::size_t regions) const;

  /// Copies a file or a folder's contents from the source tree into a folder of `home()`.
  void receive(const std::string& relative, const std::string& folder = ".") const;

  [[nodiscard]] std::string home() const { return folder_ / "home"; }
  [[nodiscard]] std::string prefix() const { return folder_ / "moved"; }

 private:
  TemporaryFolder folder_;
};

}  // namespace toroid::testing
