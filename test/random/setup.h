#pragma once

#include "commands/process.h"
#include "random/program.h"

namespace toroid::random {

using toroid::operator+;

/// One run of a translated program.
struct Launch {
  /// 0 means no launcher.
  int ranks = 0;
  /// NAME=VALUE
  Words settings;
};

/// How programs are built and run. Those of one file share it.
struct Setup {
  Language language = Language::C;
  bool uses_clang = false;
  /// For the translated build. The sequential one is gcc's or Clang's at -O0.
  Words flags;
  std::vector<Launch> launches;
  /// If positive, the programs run in miniature, with tiles of this side.
  int tile_side = 0;
  /// Some sizes are large. Blocks and tiles are then not tiny, which would take too long.
  bool is_large = false;
};

Setup random_setup(unsigned seed);

/// The setting that makes each send wait for its receive and each collective for all ranks, as MPI
/// may.
std::string synchronous_mpi();

std::string describe(const Setup& setup);

}  // namespace toroid::random
