// toroid-random: compares generated programs with their sequential runs. See docs/testing.md.

#include <llvm/Support/FormatVariadic.h>

#include <filesystem>
#include <thread>

#include "commands/command_line.h"
#include "commands/progress.h"
#include "random/campaign.h"
#include "random/generator.h"
#include "random/printer.h"
#include "random/sanitizers.h"

namespace toroid::random {
namespace {

namespace cl = llvm::cl;

constexpr unsigned kLeastPercentDistributed = 80;

struct Options {
  cl::opt<unsigned> first{"first", cl::desc("The first seed"), cl::value_desc("N")};
  cl::opt<unsigned> count{"count", cl::desc("The number of programs (default: 5000)"),
                          cl::value_desc("N"), cl::init(5000)};
  cl::opt<unsigned> jobs{"jobs", cl::desc("Files to work on at once (default: one a core)"),
                         cl::value_desc("N"), cl::init(std::thread::hardware_concurrency())};
  cl::opt<std::string> folder{"folder",
                              cl::desc("For failing cases (default: random, in the build)"),
                              cl::value_desc("DIR"), cl::init(TOROID_BINARY_DIR "/random")};
  cl::opt<unsigned> shrink{"shrink", cl::desc("The time to shrink each failure (default: 120)"),
                           cl::value_desc("SECONDS"), cl::init(120)};
  cl::opt<bool> sanitize{"sanitize",
                         cl::desc("Build the programs and the runtime with sanitizers")};
  cl::opt<bool> synchronous{
      "synchronous", cl::desc("Make MPI synchronous in every launch (default: in one of three)")};
  cl::opt<bool> fuse{"fuse",
                     cl::desc("Allow fused multiply-adds, and compare launches with each other")};
  cl::opt<bool> print{"print", cl::desc("Print the first seed's program and settings, and stop")};
};

std::string summary(Tally tally) {
  return llvm::formatv(
      "{0} programs: {1} differed, {2} crashed, {3} hung, {4} invalid; "
      "{5} distributed ({6:P1})",
      tally.programs, tally.faults[Fault::Differed], tally.faults[Fault::Crashed],
      tally.faults[Fault::Hung], tally.faults[Fault::Invalid], tally.distributed.size(),
      static_cast<double>(tally.distributed.size()) / tally.programs);
}

bool run(const Options& options) {
  if (options.print) {
    const Setup setup = random_setup(options.first / kProgramsInFile);
    llvm::outs() << print({generate(options.first, setup)}).text << "/*\n"
                 << describe(setup) << "*/\n";
    return true;
  }
  const unsigned last = options.first + options.count - 1;
  if (options.count == 0 || options.jobs == 0 || last < options.first || last > 1'000'000'000)
    throw std::invalid_argument("--count and --jobs must be positive, and seeds below a billion");
  const std::string folder = std::filesystem::absolute(options.folder.getValue());
  Conditions conditions =
      options.sanitize ? with_sanitizers(folder + "/sanitized", options.jobs) : Conditions();
  if (options.synchronous) conditions.settings.push_back(synchronous_mpi());
  conditions.fuses = options.fuse;
  Progress progress(last / kProgramsInFile - options.first / kProgramsInFile + 1);
  const Tally tally =
      run_campaign({.first_seed = options.first,
                    .count = options.count,
                    .jobs = options.jobs,
                    .conditions = conditions,
                    .folder = folder,
                    .shrinking_seconds = options.shrink},
                   [&](const Tally& so_far) { progress.begin_step(summary(so_far)); });
  progress.clear();
  for (const auto& [strategy, seeds] : tally.strategies)
    llvm::outs() << strategy << " " << seeds.size()
                 << (strategy == tally.strategies.rbegin()->first ? "\n" : ", ");
  llvm::outs() << summary(tally) << "\n";
  for (const std::string& path : tally.kept) llvm::outs() << "failed: " << path << "\n";
  const bool has_enough =
      100 * tally.distributed.size() >= kLeastPercentDistributed * std::size_t{tally.programs};
  if (!has_enough)
    llvm::outs() << "failed: fewer than " << kLeastPercentDistributed << "% were distributed\n";
  return tally.kept.empty() && has_enough;
}

}  // namespace
}  // namespace toroid::random

int main(int argc, char** argv) try {
  const auto options = toroid::parse_command_line<toroid::random::Options>(
      argc, argv, "Compares generated programs, translated by toroid, with their sequential runs");
  return options && toroid::random::run(*options) ? 0 : 1;
} catch (const std::exception& problem) {
  llvm::errs() << "toroid-random: error: " << problem.what() << "\n";
  return 1;
}
