#include "runtime/company.h"

#include <cstdlib>

#include "cost/machine_file.h"

namespace toroid::runtime {
namespace {

constexpr std::size_t kMostPrecedents = 64;

}  // namespace

void check_communicator(MPI_Comm communicator) {
  if (!is_mpi_running()) throw std::invalid_argument("MPI is not running; call MPI_Init first");
  if (communicator == MPI_COMM_NULL)
    throw std::invalid_argument("the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  MPI_Comm_test_inter(communicator, &joins_two_groups);
  if (joins_two_groups != 0)
    throw std::invalid_argument("the communicator is an intercommunicator");
}

Company& Company::of(MPI_Comm communicator) {
  check_communicator(communicator);
  static const int key = [] {
    const auto destroy = [](MPI_Comm, int, void* company, void*) -> int {
      delete static_cast<Company*>(company);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &made, nullptr);
    return made;
  }();
  void* company = nullptr;
  int is_known = 0;
  MPI_Comm_get_attr(communicator, key, static_cast<void*>(&company), &is_known);
  if (is_known == 0) MPI_Comm_set_attr(communicator, key, company = new Company(communicator));
  return *static_cast<Company*>(company);
}

Company::Company(MPI_Comm communicator) : network_(communicator) {
  Job& job = Job::get();
  terms_.machine = shared_machine(job.machine(), network_);
  int support = MPI_THREAD_SINGLE;
  MPI_Query_thread(&support);
  if (support == MPI_THREAD_SINGLE && std::getenv("OMP_NUM_THREADS") == nullptr)
    terms_.machine.threads = 1;
  terms_.machine.threads_alone = terms_.machine.threads;
  // No plan without temporary arrays waits as a fallback.
  terms_.machine.temporary_bytes = terms_.machine.memory_bytes;
  if (network_.rank() == 0) try {
      const Settings settings = read_settings(network_.size());
      terms_ = {cost::read_machine_file(settings.machine_path, terms_.machine), settings.wishes,
                settings.plan.value_or(0), !settings.stats_path.empty()};
      int world_rank = 0;
      MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
      if (terms_.keeps_stats)
        job.keep_stats(settings.stats_path +
                       (world_rank == 0 ? "" : "." + std::to_string(world_rank)));
    } catch (const std::exception& problem) {
      problem_ = problem.what();
    }
  static_assert(std::is_trivially_copyable_v<Terms>);
  MPI_Bcast(&terms_, sizeof terms_, MPI_BYTE, 0, network_.all());
}

Company::Precedent& Company::precedent(std::size_t key, const std::function<Decision()>& decide) {
  if (const auto known = precedents_.find(key); known != precedents_.end()) return known->second;
  if (precedents_.size() == kMostPrecedents) precedents_.clear();
  return precedents_.emplace(key, Precedent{decide(), {}}).first->second;
}

}  // namespace toroid::runtime
