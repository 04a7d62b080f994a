#pragma once

#include <mpi.h>

#include <map>
#include <vector>

namespace toroid::runtime {

/// The runtime's own copy of a communicator, so that its messages meet no others, and the groups of
/// it that collectives have needed.
class Network {
 public:
  /// Collective, as is the destructor.
  explicit Network(MPI_Comm original);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] MPI_Comm all() const { return all_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// The communicator of `members`, in that order. The first call is collective over them.
  MPI_Comm group(const std::vector<int>& members);

 private:
  MPI_Comm all_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::map<std::vector<int>, MPI_Comm> groups_;
};

}  // namespace toroid::runtime
