#include "runtime/job.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cost/machine_file.h"
#include "runtime/byte_set.h"
#include "runtime/last_thread.h"
#include "runtime/loader.h"

namespace toroid::runtime {
namespace {

/// LLVM's OpenMP library leaves this file behind in a process that ends without its destructor, as
/// a parked or a killed rank does. It serves only to notice a second copy of that library.
void remove_openmp_registration() {
  shm_unlink(("/__KMP_REGISTERED_LIB_" + std::to_string(getpid()) + "_" + std::to_string(getuid()))
                 .c_str());
}

bool is_child_of_fork = false;  // NOLINT(*-avoid-non-const-global-variables)

std::size_t module_key(const char* path) {
  return std::hash<std::string>{}(std::filesystem::path(path).filename());
}

/// The launcher of another MPI library starts each process as a job of its own.
void check_launcher(int ranks) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
    if (const char* size = std::getenv(name); size != nullptr && ranks == 1 && std::atoi(size) > 1)
      fail("the launcher is not that of the MPI library which toroid's runtime was built with");
}

}  // namespace

cost::Machine shared_machine(cost::Machine machine, const Network& network) {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(network.all(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int count = 0;
  MPI_Comm_size(host, &count);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(count);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, host);
  MPI_Comm_free(&host);
  const int sharing =
      std::max(1, static_cast<int>(std::ranges::count_if(all, [&](cpu_set_t& other) {
                 CPU_AND(&other, &other, &own);
                 return CPU_COUNT(&other) > 0;
               })));

  const int cores = omp_get_num_procs();
  machine.ranks = network.size();
  if (std::getenv("OMP_NUM_THREADS") == nullptr) machine.threads = std::max(1, cores / sharing);
  machine.crowding = static_cast<double>(sharing) * machine.threads / cores;
  machine.memory_bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / count;
  return machine;
}

bool is_mpi_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

bool is_forked() { return is_child_of_fork; }

void fail(const std::string& message) {
  std::fprintf(stderr, "toroid: error: %s\n", message.c_str());
  std::fflush(nullptr);
  if (!is_forked() && is_mpi_running()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  _exit(EXIT_FAILURE);
}

Job& Job::get() {
  // Never destroyed: the program's destructors may run regions.
  static Job* const job = new Job;
  return *job;
}

Job::Job() {
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next)
    modules_[module_key(module->l_name)] = module->l_addr;
  machine_.threads = machine_.threads_alone = omp_get_max_threads();
  remove_openmp_registration();
  // Library routines read the settings for each communicator.
  const bool is_library = toroid_library_mode != nullptr;
  has_own_mpi_ = is_mpi_running() || program_starts_mpi();
  if (!has_own_mpi_ && launched_rank()) start_mpi();
  pthread_atfork(nullptr, nullptr, [] { is_child_of_fork = true; });
  if (!has_own_mpi_) end_with_last_thread();
  try {
    if (rank_ == 0 && !is_library) settings_ = read_settings(machine_.ranks);
    machine_ = cost::read_machine_file(settings_.machine_path, machine_);
  } catch (const std::exception& problem) {
    fail(problem.what());
  }
}

void Job::warn_if_mpi_is_taken() const {
  static std::once_flag once;
  if (has_own_mpi_)
    std::call_once(once, [] {
      std::fputs(
          "toroid: warning: this program calls MPI itself, so each process runs its regions alone; "
          "translate them with --library to distribute them\n",
          stderr);
    });
}

void Job::start_mpi() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) fail("the MPI library lacks MPI_THREAD_SERIALIZED");
  setenv(kInsideJob, "1", 1);
  network_ = std::make_unique<Network>(MPI_COMM_WORLD);
  check_launcher(network_->size());
  rank_ = network_->rank();
  machine_ = shared_machine(machine_, *network_);
}

std::optional<RegionAddress> Job::address_of(const toroid_region* region) const {
  const link_map* module = module_at(region);
  if (module == nullptr) return {};
  const auto known = modules_.find(module_key(module->l_name));
  if (known == modules_.end() || known->second != module->l_addr) return {};
  return RegionAddress{known->first, reinterpret_cast<std::uintptr_t>(region) - module->l_addr,
                       region->identifier};
}

toroid_region* Job::region_at(const RegionAddress& address) const {
  const auto known = modules_.find(address.module);
  auto* region = known == modules_.end()
                     ? nullptr
                     : reinterpret_cast<toroid_region*>(
                           pointer_to(static_cast<std::intptr_t>(known->second + address.offset)));
  if (region == nullptr || region->identifier != address.identifier)
    fail("the ranks are not all running the same program");
  return region;
}

void Job::stop() {
  if (!network_) return;
  network_.reset();
  MPI_Finalize();
}

}  // namespace toroid::runtime
