#pragma once

// Builds and runs programs as a user would.

#include <array>
#include <map>

#include "commands/process.h"

namespace toroid::testing {

inline constexpr std::array kRankCounts{1, 2, 3, 4, 6, 7, 9};

std::string source_path(const std::string& relative);
std::string tool(const std::string& name);
void write_file(const std::string& path, const std::string& text);

/// The C and C++ files in a folder of the source tree, sorted.
Words programs_in(const std::string& relative);

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
};

Outcome run(const Words& command, const std::string& input = "");

/// Likewise, and requires that it succeeds.
Outcome require_success(const Words& command, const std::string& input = "");

/// Compiles C that uses MPI into a shared library in `folder`, and returns the setting that puts it
/// before MPI's own functions.
std::string preloading(const std::string& source, const TemporaryFolder& folder);

/// One region of a TOROID_STATS file.
struct RegionStats {
  std::string file;
  std::string strategy;
  std::string grid;
  long calls = 0;
  long distributed_calls = 0;
  long fallback_calls = 0;
  std::vector<std::map<std::string, double>> ranks;

  [[nodiscard]] double total(const std::string& counter) const;
};

std::vector<RegionStats> read_stats(const std::string& path);

struct BuildOptions {
  /// For both builds, after -O2 -ffp-contract=off.
  Words flags;
  Words toroid_flags;
  bool uses_clang = false;
};

/// A program, built once as it is and once with toroid.
class Subject {
 public:
  explicit Subject(const std::string& path, const BuildOptions& options = {});

  /// `name` is a file name, which decides the language.
  Subject(const std::string& name, const std::string& text, const BuildOptions& options);

  /// Runs both builds, with TOROID_DISTRIBUTE=always unless `settings` says otherwise. Requires the
  /// same output and exit status. With 0 ranks, there is no mpirun.
  std::vector<RegionStats> check(int ranks, const Words& arguments = {},
                                 const Words& settings = {});

  /// Runs only the translated build.
  [[nodiscard]] Outcome launch(int ranks, const Words& arguments = {},
                               const Words& settings = {}) const;

  /// The executables.
  [[nodiscard]] std::string plain() const { return folder_ / "plain"; }
  [[nodiscard]] std::string translated() const { return folder_ / "translated"; }

  /// Of the last run.
  [[nodiscard]] std::string stats_path() const { return folder_ / "stats.json"; }

  /// What each compiler printed.
  [[nodiscard]] const std::string& messages() const { return messages_; }
  [[nodiscard]] const std::string& plain_messages() const { return plain_messages_; }

 private:
  void build(const std::string& path, const BuildOptions& options);

  TemporaryFolder folder_;
  std::string path_;
  std::string input_;
  std::string messages_;
  std::string plain_messages_;
};

/// The one region that a run has called.
RegionStats called(const std::vector<RegionStats>& regions);

/// Requires `count` regions, each distributed in every call, and returns the first.
RegionStats require_distributed(const std::vector<RegionStats>& regions, std::size_t count = 1);

}  // namespace toroid::testing
