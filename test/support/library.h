#pragma once

#include "support/harness.h"

namespace toroid::testing {

/// An MPI program, with the routines that `toroid --library` makes of one source.
class Client {
 public:
  /// `routines` is NAME.c, whose header `caller` includes as NAME_mpi.h. `build_flags` are for the
  /// compiler and the linker, and `options` for toroid.
  Client(const std::string& routines, const std::string& caller, const Words& build_flags = {},
         const Words& options = {});

  /// Requires that it ends well, and returns its standard output.
  std::string run(int ranks, const Words& arguments, const Words& settings = {},
                  const std::string& input = "");

  /// Of the last run, as the first rank of the routines' communicator wrote them.
  [[nodiscard]] std::vector<RegionStats> stats(int world_rank = 0) const;

  /// The translated source.
  [[nodiscard]] std::string text() const { return read_file(output_); }

 private:
  TemporaryFolder folder_;
  std::string output_;
};

}  // namespace toroid::testing
