#pragma once

#include "plan/plan.h"
#include "toroid/runtime.h"

namespace toroid::runtime {

/// One rank's work in one run of a phase.
struct TileJob {
  const plan::Phase* phase = nullptr;
  toroid_kernel* kernel = nullptr;
  const toroid_frame* frame = nullptr;
  const plan::Symbols* symbols = nullptr;
  plan::Box block;
  int threads = 1;
  /// The calling thread calls it between tiles, so that messages keep moving. May be empty.
  std::function<void()> poll;
};

/// Cuts the block into tiles and runs them on the threads: in any order for a parallel phase, and
/// as a wavefront for a pipeline.
void run_tiles(const TileJob& job);

}  // namespace toroid::runtime
