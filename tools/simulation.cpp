// What tools/simulate.sh puts in place of a few functions, with the linker's --wrap, so that the
// runtime can run on a thousand of SMPI's ranks in one process. With SIMULATED_FLOPS set, arrays
// share their memory and a kernel only takes its time; otherwise all is computed.

#include <sys/mman.h>

#include <cstdlib>

#include "plan/folding.h"
#include "runtime/tiles.h"

namespace {

/// Of one statement instance; 0 to compute for real.
double simulated_flops() {
  static const char* const text = std::getenv("SIMULATED_FLOPS");
  return text != nullptr ? std::strtod(text, nullptr) : 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

void smpi_execute_flops_benched(double flops);
void* smpi_shared_malloc(std::size_t bytes, const char* file, int line);

void* __real_mmap(void*, std::size_t, int, int, int, off_t);
void __real__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(const toroid::runtime::TileJob& job);

void __wrap__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(const toroid::runtime::TileJob& job) {
  if (simulated_flops() == 0) {
    __real__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(job);
    return;
  }
  double instances = 0;
  for (const toroid::plan::Work& work : job.phase->work)
    instances += estimate_volume(work.instances, *job.symbols, job.block);
  const double runs = estimate_volume(job.phase->times.front(), *job.symbols);
  smpi_execute_flops_benched(simulated_flops() * instances / runs);
}

void* __wrap_mmap(void* address, std::size_t bytes, int access, int flags, int file, off_t offset) {
  return simulated_flops() == 0 ? __real_mmap(address, bytes, access, flags, file, offset)
                                : smpi_shared_malloc(bytes, __FILE__, __LINE__);
}

// Memory goes back when the simulation ends, and each of MPI's tests already lets its time pass.
int __wrap_munmap(void* /*address*/, std::size_t /*bytes*/) { return 0; }
int __wrap_madvise(void* /*address*/, std::size_t /*bytes*/, int /*advice*/) { return 0; }
int __wrap_sched_yield() { return 0; }
int __wrap_nanosleep(const timespec* /*wanted*/, timespec* /*left*/) { return 0; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
