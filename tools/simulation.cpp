// What tools/simulate.sh puts in place of a few functions, with the linker's --wrap, so that the
// runtime can run on a thousand of SMPI's ranks in one process. Without SIMULATED_KERNELS, all is
// computed. With it, arrays share their memory, and a kernel mostly just takes its time: that of
// the given number of operations for each instance, or with "sampled" that of its fastest real run.

#include <sys/mman.h>

#include <cstdlib>
#include <ctime>
#include <string>
#include <string_view>

#include "runtime/tiles.h"

namespace {

using toroid::runtime::TileJob;

constexpr int kSamples = 20;

const char* simulated_kernels() {
  static const char* const text = std::getenv("SIMULATED_KERNELS");
  return text;
}

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double least_seconds(const std::function<void()>& run) {
  double least = 1e9;
  for (int sample = 0; sample < kSamples; ++sample) {
    const double start = thread_seconds();
    run();
    least = std::min(least, thread_seconds() - start);
  }
  return least;
}

double instances_of(const TileJob& job) {
  double instances = 0;
  for (const toroid::plan::Work& work : job.phase->work)
    instances += estimate_volume(work.instances, *job.symbols, job.block);
  return instances / estimate_volume(job.phase->times.front(), *job.symbols);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

void smpi_execute_flops_benched(double flops);
void smpi_execute_benched(double seconds);
int smpi_shared_known_call(const char* function, const char* input);
void* smpi_shared_set_call(const char* function, const char* input, void* data);
void* smpi_shared_get_call(const char* function, const char* input);
void* smpi_shared_malloc(std::size_t bytes, const char* file, int line);

void* __real_mmap(void*, std::size_t, int, int, int, off_t);
void __real__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(const TileJob& job);

void __wrap__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(const TileJob& job) {
  if (simulated_kernels() != nullptr && simulated_kernels() != std::string_view("sampled")) {
    smpi_execute_flops_benched(std::strtod(simulated_kernels(), nullptr) * instances_of(job));
    return;
  }
  const auto run = [&] { __real__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(job); };
  if (simulated_kernels() == nullptr) {
    run();
    return;
  }
  // The first rank that meets a block of some shape times it for all.
  std::string key = std::to_string(job.phase->kernel);
  for (int axis = 0; axis < job.phase->axes(); ++axis)
    key += " " + std::to_string(job.block.sides[axis].size());
  if (smpi_shared_known_call("kernel", key.c_str()) == 0)
    smpi_shared_set_call("kernel", key.c_str(), new double(least_seconds(run)));
  smpi_execute_benched(*static_cast<double*>(smpi_shared_get_call("kernel", key.c_str())));
}

void* __wrap_mmap(void* address, std::size_t bytes, int access, int flags, int file, off_t offset) {
  return simulated_kernels() == nullptr ? __real_mmap(address, bytes, access, flags, file, offset)
                                        : smpi_shared_malloc(bytes, __FILE__, __LINE__);
}

// Memory goes back when the simulation ends, and each of MPI's tests already lets its time pass.
int __wrap_munmap(void* /*address*/, std::size_t /*bytes*/) { return 0; }
int __wrap_madvise(void* /*address*/, std::size_t /*bytes*/, int /*advice*/) { return 0; }
int __wrap_sched_yield() { return 0; }
int __wrap_nanosleep(const timespec* /*wanted*/, timespec* /*left*/) { return 0; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
