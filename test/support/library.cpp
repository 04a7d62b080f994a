#include "support/library.h"

#include <catch2/catch.hpp>
#include <filesystem>

#include "commands/mpirun.h"

namespace toroid::testing {
namespace {

/// Generated code and headers must add no warning.
void run_quietly(const Words& command) {
  CAPTURE(command);
  REQUIRE(require_success(command).errors.empty());
}

}  // namespace

Client::Client(const std::string& routines, const std::string& caller, const Words& build_flags,
               const Words& options) {
  const std::filesystem::path path(routines);
  output_ = folder_ / (path.stem().string() + "_mpi" + path.extension().string());
  const std::string prefix = TOROID_BINARY_DIR;
  const Words flags{"-Wall",
                    "-Wextra",
                    "-ffp-contract=off",
                    "-DOMPI_SKIP_MPICXX",
                    "-I" + prefix + "/include",
                    "-I" + folder_ / ""};
  run_quietly(Words{tool("toroid"), "--library", routines, "-o", output_} + options);
  run_quietly(Words{"gcc", "-O1", "-c", output_, "-o", folder_ / "routines.o"} + flags +
              build_flags);
  run_quietly(Words{caller.ends_with(".c") ? "mpicc" : "mpicxx", caller, folder_ / "routines.o",
                    "-o", folder_ / "client", "-L" + prefix + "/lib",
                    "-Wl,-rpath," + prefix + "/lib", "-ltoroid_runtime", "-lm"} +
              flags + build_flags);
}

std::string Client::run(int ranks, const Words& arguments, const Words& settings,
                        const std::string& input) {
  write_file(folder_ / "input", input);
  return require_success(
             local_mpirun(ranks, Words{"TOROID_STATS=" + folder_ / "stats.json"} + settings) +
                 Words{folder_ / "client"} + arguments,
             folder_ / "input")
      .output;
}

std::vector<RegionStats> Client::stats(int world_rank) const {
  return read_stats(folder_ / "stats.json" +
                    (world_rank == 0 ? "" : "." + std::to_string(world_rank)));
}

}  // namespace toroid::testing
