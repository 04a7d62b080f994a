// What tools/simulate.sh puts in place of a few functions, with the linker's --wrap, so that the
// runtime can run on a thousand of SMPI's ranks in one process. Without SIMULATED_KERNELS, all is
// computed. With it, ranks share their memory, and a kernel just takes that many seconds for each
// instance.

#include <mpi.h>
#include <sys/mman.h>

#include <cstdlib>
#include <ctime>
#include <set>
#include <string>
#include <utility>

#include "runtime/tiles.h"

// SMPI declares these, but the lint step reads this file with another MPI's header.
// NOLINTBEGIN(readability-redundant-declaration)
extern "C" {

void smpi_bench_begin();
void smpi_bench_end();
void smpi_execute(double seconds);
int smpi_shared_known_call(const char* function, const char* input);
void* smpi_shared_set_call(const char* function, const char* input, void* data);
void* smpi_shared_get_call(const char* function, const char* input);
void* smpi_shared_malloc(std::size_t bytes, const char* file, int line);
}
// NOLINTEND(readability-redundant-declaration)

namespace {

using toroid::runtime::TileJob;

constexpr std::size_t kSharedFrom = 8 << 10;

const char* simulated_kernels() {
  static const char* const text = std::getenv("SIMULATED_KERNELS");
  return text;
}

double instances_of(const TileJob& job) {
  double instances = 0;
  for (const toroid::plan::Work& work : job.phase->work)
    instances += estimate_volume(work.instances, *job.symbols, job.block);
  return instances / estimate_volume(job.phase->times.front(), *job.symbols);
}

std::set<void*>& shared_in_use() {
  static std::set<void*> in_use;
  return in_use;
}

/// Ranks share memory with each other, but the buffers of one rank are distinct.
void* take_shared(std::size_t bytes) {
  for (int place = 0;; ++place) {
    const std::string key = std::to_string(bytes) + " " + std::to_string(place);
    if (smpi_shared_known_call("memory", key.c_str()) == 0)
      smpi_shared_set_call("memory", key.c_str(), smpi_shared_malloc(bytes, key.c_str(), 0));
    void* const memory = smpi_shared_get_call("memory", key.c_str());
    if (shared_in_use().insert(memory).second) return memory;
  }
}

/// The runtime waits by polling, which takes very long to simulate. So where it would give up its
/// core, and has seen no progress since it last did, it waits for one of the requests that it
/// tested.
class Polls {
 public:
  static Polls& own() {
    static Polls polls;
    return polls;
  }

  void note(MPI_Request* request, bool is_done) {
    has_progressed_ = has_progressed_ || is_done;
    if (is_done)
      pending_.erase(request);
    else
      pending_.insert(request);
  }

  void pause() {
    const std::vector<MPI_Request*> places(pending_.begin(), pending_.end());
    pending_.clear();
    if (std::exchange(has_progressed_, false) || places.empty()) return;
    std::vector<MPI_Request> requests;
    requests.reserve(places.size());
    for (const MPI_Request* place : places) requests.push_back(*place);
    int index = MPI_UNDEFINED;
    MPI_Waitany(static_cast<int>(requests.size()), requests.data(), &index, MPI_STATUS_IGNORE);
    if (index != MPI_UNDEFINED) *places[index] = requests[index];
  }

 private:
  std::set<MPI_Request*> pending_;
  bool has_progressed_ = false;
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

void* __real_aligned_alloc(std::size_t, std::size_t);
void __real_free(void*);
void* __real_mmap(void*, std::size_t, int, int, int, off_t);
void __real__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(const TileJob& job);

void __wrap__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(const TileJob& job) {
  if (simulated_kernels() == nullptr) {
    __real__ZN6toroid7runtime9run_tilesERKNS0_7TileJobE(job);
    return;
  }
  // Counting the instances is no part of the runtime's work.
  smpi_bench_end();
  smpi_execute(std::strtod(simulated_kernels(), nullptr) * instances_of(job));
  smpi_bench_begin();
}

void* __wrap_mmap(void* address, std::size_t bytes, int access, int flags, int file, off_t offset) {
  return simulated_kernels() == nullptr ? __real_mmap(address, bytes, access, flags, file, offset)
                                        : take_shared(bytes);
}

void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return simulated_kernels() == nullptr || bytes < kSharedFrom
             ? __real_aligned_alloc(alignment, bytes)
             : take_shared(bytes);
}

void __wrap_free(void* memory) {
  if (shared_in_use().erase(memory) == 0) __real_free(memory);
}

// Memory goes back when the simulation ends.
int __wrap_munmap(void* /*address*/, std::size_t /*bytes*/) { return 0; }
int __wrap_madvise(void* /*address*/, std::size_t /*bytes*/, int /*advice*/) { return 0; }

int __wrap_MPI_Test(MPI_Request* request, int* is_done, MPI_Status* status) {
  // SMPI leaves the flag alone for a null request.
  *is_done = 1;
  const int result = PMPI_Test(request, is_done, status);
  Polls::own().note(request, *is_done != 0);
  return result;
}

// A simulated kernel does not poll, so the runtime tests a group only while it waits for it.
int __wrap_MPI_Testall(int count, MPI_Request* requests, int* are_done, MPI_Status* /*statuses*/) {
  *are_done = 1;
  return MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

// SMPI's own has every rank send to every other, which no real MPI does.
int __wrap_MPI_Iallreduce(const void* terms, void* totals, int count, MPI_Datatype type,
                          MPI_Op operation, MPI_Comm group, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allreduce(terms, totals, count, type, operation, group);
}

int __wrap_sched_yield() {
  Polls::own().pause();
  return 0;
}
int __wrap_nanosleep(const timespec* /*wanted*/, timespec* /*left*/) {
  return __wrap_sched_yield();
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
