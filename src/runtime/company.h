#pragma once

#include "runtime/crossings.h"
#include "runtime/region.h"

namespace toroid::runtime {

/// What the runtime keeps for one of the caller's communicators, until that is freed.
class Company {
 public:
  /// The first call for a communicator is collective. Throws std::invalid_argument if it cannot be
  /// used.
  static Company& of(MPI_Comm communicator);

  /// Those of its rank 0, so that all ranks decide alike.
  struct Terms {
    cost::Machine machine;
    cost::Wishes wishes;
    long plan = 0;
    bool keeps_stats = false;
  };

  Network& network() { return network_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  /// What is wrong with the environment's settings, on rank 0.
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

  /// What calls with the same sizes and layouts have in common.
  struct Precedent {
    Decision decision;
    KnownCrossings crossings;
  };

  /// For the call whose arguments hash to `key`: remembered, or decided now.
  Precedent& precedent(std::size_t key, const std::function<Decision()>& decide);

 private:
  explicit Company(MPI_Comm communicator);

  Network network_;
  Terms terms_;
  std::optional<std::string> problem_;
  std::map<std::size_t, Precedent> precedents_;
};

/// Throws std::invalid_argument unless MPI is running and `communicator` is an intracommunicator.
void check_communicator(MPI_Comm communicator);

}  // namespace toroid::runtime
