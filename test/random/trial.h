#pragma once

#include <map>
#include <optional>
#include <set>

#include "random/setup.h"

namespace toroid::random {

enum class Fault : std::uint8_t {
  Differed,
  /// The translator, the compiler or the program failed, or a sanitizer spoke.
  Crashed,
  Hung,
  /// The sequential program failed, so the generator is at fault.
  Invalid,
};

struct Failure {
  Fault fault = Fault::Differed;
  std::string detail;
  /// The positions of the launch and of the program, as far as they are known.
  std::optional<std::size_t> launch;
  std::optional<std::size_t> suspect;
};

struct Verdict {
  std::optional<Failure> failure;
  /// For each strategy, the seeds of the programs in which it moved data between ranks.
  std::map<std::string, std::set<unsigned>> distributed;
};

/// What all trials of a run have in common.
struct Conditions {
  /// For the translated build, after those of the Setup.
  Words flags;
  /// NAME=VALUE, for every launch.
  Words settings;
  /// The flags are gcc's.
  bool needs_gcc = false;
  /// Multiply-adds may be fused, so the launches need only agree with each other.
  bool fuses = false;
  /// For one step of a build, or one launch.
  unsigned seconds = 120;
};

/// Builds the programs as one file, with and without toroid, and compares each launch with the
/// sequential run. Works in `folder`. Threads may call it with folders of their own.
Verdict run_trial(const std::vector<Program>& programs, const Setup& setup,
                  const Conditions& conditions, const std::string& folder);

/// Takes the clauses away from each region for which toroid says that they are illegal.
void drop_illegal_clauses(Program& program, const std::string& folder);

std::string extension_of(Language language);

}  // namespace toroid::random
