#pragma once

#include <mpi.h>

#include <map>
#include <mutex>

#include "runtime/settings.h"
#include "toroid/runtime.h"

namespace toroid::runtime {

/// Says what went wrong and ends all ranks.
[[noreturn]] void fail(const std::string& message);

/// Names a region in a way that holds on every rank, wherever its code was loaded.
struct RegionAddress {
  std::size_t module = 0;
  std::size_t offset = 0;
  unsigned long identifier = 0;
};

/// This process's place among the ranks. MPI starts only under a launcher such as mpirun.
class Job {
 public:
  /// The first call starts MPI, and is collective.
  static Job& get();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const cost::Machine& machine() const { return machine_; }
  [[nodiscard]] MPI_Comm world() const { return world_; }

  /// A child of fork has neither the other ranks nor the threads.
  [[nodiscard]] bool is_forked() const { return is_forked_; }

  /// Whoever holds it may use the other ranks.
  std::mutex& ranks_mutex() { return ranks_mutex_; }

  /// The periodic grid of the first ranks; null on the others. Collective over the world.
  MPI_Comm grid(plan::Grid shape);

  /// Nothing for a region that the other ranks lack, because it was loaded after the start.
  [[nodiscard]] std::optional<RegionAddress> address_of(const toroid_region* region) const;
  [[nodiscard]] toroid_region* region_at(const RegionAddress& address) const;

  /// Collective.
  void stop();

 private:
  Job();
  void start_mpi();

  int rank_ = 0;
  MPI_Comm world_ = MPI_COMM_NULL;
  Settings settings_;
  cost::Machine machine_;
  bool is_forked_ = false;
  std::mutex ranks_mutex_;
  std::map<std::pair<int, int>, MPI_Comm> grids_;
  /// The load address of each module that was there at the start, by a hash of its name.
  std::map<std::size_t, char*> modules_;
};

}  // namespace toroid::runtime
