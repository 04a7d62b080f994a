#include "runtime/network.h"

#include "runtime/job.h"

namespace toroid::runtime {

Network::Network(MPI_Comm original) {
  MPI_Comm_dup(original, &all_);
  // No caller looks at what MPI returns, whatever the original's handler is.
  MPI_Comm_set_errhandler(all_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(all_, &rank_);
  MPI_Comm_size(all_, &size_);
}

Network::~Network() {
  if (!is_mpi_running()) return;
  for (auto& [members, communicator] : groups_) MPI_Comm_free(&communicator);
  MPI_Comm_free(&all_);
}

MPI_Comm Network::group(const std::vector<int>& members) {
  const auto [entry, is_new] = groups_.try_emplace(members, MPI_COMM_NULL);
  if (!is_new) return entry->second;
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Group some = MPI_GROUP_NULL;
  MPI_Comm_group(all_, &everyone);
  MPI_Group_incl(everyone, static_cast<int>(members.size()), members.data(), &some);
  // Open MPI lets this tag meet those of point-to-point messages.
  constexpr int kTag = 1000;
  MPI_Comm_create_group(all_, some, kTag, &entry->second);
  MPI_Group_free(&some);
  MPI_Group_free(&everyone);
  return entry->second;
}

}  // namespace toroid::runtime
