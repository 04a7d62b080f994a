#include "support/user.h"

#include <catch2/catch.hpp>
#include <filesystem>

namespace toroid::testing {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kTimeoutSeconds = 900;

/// The start of a command that runs with empty folders in place of the build and source trees.
Words without_trees() {
  Words hide{"unshare",
             "--map-root-user",
             "--mount",
             "sh",
             "-ec",
             R"(mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; shift 2; exec "$@")",
             "hide",
             TOROID_BINARY_DIR,
             TOROID_SOURCE_DIR};
  if (run(hide + Words{"true"}).status == 0) return hide;
  WARN("This system allows no mount namespace, so the build tree stays visible.");
  return {};
}

}  // namespace

User::User() {
  require_success({"cmake", "--install", TOROID_BINARY_DIR, "--prefix", folder_ / "first"});
  fs::rename(folder_ / "first", prefix());
  fs::create_directory(home());
}

Outcome User::attempt(const std::string& commands) const {
  static const Words hidden = without_trees();
  const Words environment{"env",
                          "--chdir=" + home(),
                          "HOME=" + home(),
                          "PREFIX=" + prefix(),
                          "PATH=" + prefix() + "/bin:" + std::getenv("PATH"),
                          "OMPI_ALLOW_RUN_AS_ROOT=1",
                          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                          "OMPI_MCA_rmaps_base_oversubscribe=1",
                          "OMPI_MCA_odls_base_sigkill_timeout=0",
                          "OMPI_MCA_pml=ob1",
                          "OMPI_MCA_btl=self,vader"};
  const Streams streams{"", folder_ / "output", folder_ / "errors"};
  const int status =
      run_process(hidden + environment + Words{"bash", "-euc", commands}, streams, kTimeoutSeconds);
  return {status, read_file(*streams.output), read_file(*streams.error)};
}

std::string User::shell(const std::string& commands) const {
  const Outcome outcome = attempt(commands);
  INFO(commands << "\n" << outcome.output << outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome.output;
}

std::vector<RegionStats> User::require_distributed_run(const std::string& launch,
                                                       const std::string& expected,
                                                       std::size_t regions) const {
  REQUIRE(!expected.empty());
  REQUIRE(shell("rm -f stats.json; export TOROID_DISTRIBUTE=always TOROID_STATS=$PWD/stats.json\n" +
                launch) == expected);
  std::vector<RegionStats> stats = read_stats(home() + "/stats.json");
  require_distributed(stats, regions);
  for (const RegionStats& region : stats) {
    REQUIRE(region.ranks.size() == 3);
    for (const int rank : {1, 2}) REQUIRE(region.ranks[rank].at("exit_bytes") > 0);
  }
  return stats;
}

void User::receive(const std::string& relative, const std::string& folder) const {
  fs::create_directories(home() + "/" + folder);
  fs::copy(source_path(relative), home() + "/" + folder, fs::copy_options::recursive);
}

}  // namespace toroid::testing
