#include "runtime/job.h"

#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cost/machine_file.h"

namespace toroid::runtime {
namespace {

/// Set by a rank, so that a program which it starts does not take itself for one too.
constexpr const char* kInsideJob = "TOROID_INSIDE_JOB";

/// Open MPI's launcher, and those that speak PMIx or PMI, as Slurm's and MPICH's do.
bool has_launcher() {
  return std::getenv(kInsideJob) == nullptr &&
         std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

/// Whether the executable imports MPI_Init or MPI_Init_thread.
bool program_starts_mpi() {
  const link_map* program = _r_debug.r_map;
  const char* names = nullptr;
  std::size_t bytes = 0;
  for (const ElfW(Dyn)* entry = program->l_ld; entry->d_tag != DT_NULL; ++entry) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader has made it an address
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }

  return std::ranges::any_of(std::array{"MPI_Init", "MPI_Init_thread"}, [&](const char* name) {
    // A profiler that is linked in defines it instead.
    Dl_info symbol{};
    link_map* owner = nullptr;
    return std::string_view(names, bytes).find(std::string(name) + '\0') !=
               std::string_view::npos &&
           dladdr1(dlsym(RTLD_DEFAULT, name), &symbol, reinterpret_cast<void**>(&owner),
                   RTLD_DL_LINKMAP) != 0 &&
           owner != program;
  });
}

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

void fail(const std::string& message) {
  std::fprintf(stderr, "toroid: error: %s\n", message.c_str());
  std::fflush(nullptr);
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started != 0) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  _exit(EXIT_FAILURE);
}

Job& Job::get() {
  // Never destroyed: the program's destructors may run regions.
  static Job* const job = new Job;
  return *job;
}

Job::Job() {
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next)
    modules_[module_key(module->l_name)] =
        reinterpret_cast<char*>(module->l_addr);  // NOLINT(performance-no-int-to-ptr)
  machine_.threads = machine_.threads_alone = omp_get_max_threads();
  // Library routines read the settings for each communicator.
  const bool is_library = toroid_library_mode != nullptr;
  has_own_mpi_ = is_library || program_starts_mpi();
  if (!has_own_mpi_ && has_launcher()) start_mpi();
  pthread_atfork(nullptr, nullptr, [] { get().is_forked_ = true; });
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
  Dl_info symbol{};
  link_map* module = nullptr;
  if (dladdr1(region, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return {};
  const auto known = modules_.find(module_key(module->l_name));
  if (known == modules_.end() || reinterpret_cast<std::uintptr_t>(known->second) != module->l_addr)
    return {};
  return RegionAddress{known->first, reinterpret_cast<std::uintptr_t>(region) - module->l_addr,
                       region->identifier};
}

toroid_region* Job::region_at(const RegionAddress& address) const {
  const auto known = modules_.find(address.module);
  auto* region = known == modules_.end()
                     ? nullptr
                     : reinterpret_cast<toroid_region*>(known->second + address.offset);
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
