#pragma once

#include <mpi.h>

#include <map>
#include <mutex>

#include "runtime/network.h"
#include "runtime/settings.h"
#include "toroid/runtime.h"

namespace toroid::runtime {

/// Between MPI_Init and MPI_Finalize, whoever calls them.
bool is_mpi_running();

/// A child of fork has neither the other ranks nor the threads.
bool is_forked();

/// Says what went wrong and ends all ranks.
[[noreturn]] void fail(const std::string& message);

/// Names a region in a way that holds on every rank, wherever its code was loaded.
struct RegionAddress {
  std::size_t module = 0;
  std::size_t offset = 0;
  unsigned long identifier = 0;
};

/// `machine`, with the ranks of `network` and this one's share of its host. Collective.
cost::Machine shared_machine(cost::Machine machine, const Network& network);

/// This process's place among the ranks. MPI starts only under a launcher such as mpirun.
class Job {
 public:
  /// The first call starts MPI, and is collective.
  static Job& get();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const cost::Machine& machine() const { return machine_; }
  [[nodiscard]] MPI_Comm world() const { return network_ ? network_->all() : MPI_COMM_NULL; }
  /// Null without MPI.
  Network* network() { return network_.get(); }

  /// In library mode: where this process writes its statistics at the end.
  void keep_stats(std::string path) { settings_.stats_path = std::move(path); }

  /// For a region of whole-program mode, which then has no other ranks.
  void warn_if_mpi_is_taken() const;

  /// Whoever holds it may use the other ranks.
  std::mutex& ranks_mutex() { return ranks_mutex_; }

  /// Nothing for a region that the other ranks lack, because it was loaded after the start.
  [[nodiscard]] std::optional<RegionAddress> address_of(const toroid_region* region) const;
  [[nodiscard]] toroid_region* region_at(const RegionAddress& address) const;

  /// Collective.
  void stop();

 private:
  Job();
  void start_mpi();

  int rank_ = 0;
  std::unique_ptr<Network> network_;
  Settings settings_;
  cost::Machine machine_;
  bool has_own_mpi_ = false;
  std::mutex ranks_mutex_;

  /// The load address of each module that was there at the start, by a hash of its name. It is
  /// 0 for an executable that is not position-independent.
  std::map<std::size_t, std::uintptr_t> modules_;
};

}  // namespace toroid::runtime
