// toroid-accuracy: how well the calibrated cost model predicts times, and how well it chooses.
// docs/steering.md has the method.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "commands/command_line.h"
#include "commands/installation.h"
#include "commands/mpirun.h"
#include "commands/stats_file.h"
#include "commands/timing.h"

namespace toroid {
namespace {

namespace cl = llvm::cl;

constexpr unsigned kTimeoutSeconds = 600;
/// A choice is good if it takes no more than this times the fastest candidate.
constexpr double kGoodChoice = 1.1;
/// A candidate this far behind the choice needs no second run.
constexpr double kHopeless = 2;

struct CommandLine {
  cl::list<std::string> programs{cl::Positional, cl::OneOrMore, cl::desc("PROGRAM...")};
  cl::opt<std::string> arguments{"args", cl::desc("The programs' arguments")};
  cl::opt<std::string> flags{"flags", cl::init(kNativeFlags), cl::desc("Flags for toroid-cc")};
  cl::opt<unsigned> ranks{"ranks", cl::init(2), cl::desc("Measure on one rank and on this many")};
  cl::opt<unsigned> runs{"runs", cl::init(3),
                         cl::desc("Runs of each candidate; the fastest counts")};
  cl::opt<bool> all{"all", cl::desc("Print each candidate, and not only the choice")};
  cl::opt<std::string> machine{"machine", cl::value_desc("FILE"),
                               cl::desc("Use this machine file instead of calibrating")};
};

/// The totals of all regions in one run of a program.
struct Run {
  /// Each region's strategy and grid.
  std::string candidate;
  double seconds = 0;
  double predicted_seconds = 0;
};

struct Verdict {
  double error = 0;
  bool is_good = false;
};

class Subject {
 public:
  Subject(const CommandLine& options, const Installation& installation, std::string machine,
          std::string source)
      : options_(&options), machine_(std::move(machine)), source_(std::move(source)) {
    const bool is_c = llvm::sys::path::extension(source_) == ".c";
    execute(Words{installation.bin + (is_c ? "/toroid-cc" : "/toroid-c++")} + split(options.flags) +
            Words{source_, "-o", folder_ / "program", "-lm"});
  }

  /// Prints one row. Candidates from calls with fewer ranks still compete.
  Verdict judge(int ranks) {
    Run choice;
    for (unsigned turn = 0; turn < options_->runs; ++turn) choice = run(ranks, {});
    const auto seconds = [&](const Run& of) { return fastest_.at(of.candidate); };

    std::map<std::string, Run> seen;
    for (int place = 0;; ++place) {
      const Words settings{ranks == 1 ? "TOROID_DISTRIBUTE=never" : "TOROID_DISTRIBUTE=always",
                           "TOROID_PLAN=" + std::to_string(place)};
      const Run other = run(ranks, settings);
      // The places wrap round.
      if (!seen.emplace(other.candidate, other).second) break;
      for (unsigned turn = 1; turn < options_->runs && other.candidate != choice.candidate &&
                              seconds(other) < kHopeless * seconds(choice);
           ++turn)
        run(ranks, settings);
    }
    const auto& best =
        *std::ranges::min_element(fastest_, {}, [](const auto& entry) { return entry.second; });
    const auto error = [&](const Run& of) { return of.predicted_seconds / seconds(of) - 1; };
    const auto print = [&](llvm::StringRef name, const Run& of) {
      llvm::outs() << llvm::formatv(
          "| {0,-21} | {1,5} | {2,-16} | {3,9:F4} | {4,8:F4} | {5,6:P0} | {6,-16} | {7,16:F2} |\n",
          name, ranks, of.candidate, of.predicted_seconds, seconds(of), error(of), best.first,
          seconds(of) / best.second);
    };
    print(llvm::sys::path::stem(source_), choice);
    for (const auto& [candidate, other] : seen)
      if (options_->all && candidate != choice.candidate) print("", other);
    llvm::outs().flush();
    return {std::abs(error(choice)), seconds(choice) <= kGoodChoice * best.second};
  }

 private:
  void execute(const Words& command) const {
    if (run_process(command, {"", folder_ / "output", folder_ / "errors"}, kTimeoutSeconds) != 0)
      throw std::runtime_error(source_ + " failed:\n" + read_file(folder_ / "errors"));
  }

  Run run(int ranks, const Words& settings) {
    execute(local_mpirun(ranks, settings + Words{"OMP_NUM_THREADS=1", "TOROID_MACHINE=" + machine_,
                                                 "TOROID_STATS=" + folder_ / "stats"}) +
            Words{folder_ / "program"} + split(options_->arguments));
    Run result;
    Words candidates;
    for (const MeasuredRegion& region : read_stats_file(folder_ / "stats")) {
      candidates.push_back(region.strategy + " " + region.grid.name());
      result.seconds += region.seconds;
      result.predicted_seconds += region.predicted_seconds;
    }
    if (result.seconds <= 0) throw std::runtime_error(source_ + " ran no translated region");
    result.candidate = llvm::join(candidates, ", ");
    double& fastest = fastest_.try_emplace(result.candidate, result.seconds).first->second;
    fastest = std::min(fastest, result.seconds);
    return result;
  }

  const CommandLine* options_;
  std::string machine_;
  std::string source_;
  TemporaryFolder folder_;
  std::map<std::string, double> fastest_;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void measure(const CommandLine& options, const Installation& installation) {
  if (options.ranks < 2 || options.runs < 1)
    throw std::runtime_error("it takes at least two ranks and one run");
  const int most = static_cast<int>(options.ranks);
  const TemporaryFolder folder;
  const std::string machine =
      options.machine.empty() ? folder / "machine" : options.machine.getValue();
  if (options.machine.empty() &&
      run_process(local_mpirun(most, {}) + Words{installation.bin + "/toroid-calibrate", machine},
                  {}, kTimeoutSeconds) != 0)
    throw std::runtime_error("the calibration failed");

  llvm::outs() << "| program               | ranks | choice           | predicted | measured |  "
                  "error | fastest          | choice / fastest |\n"
               << "| --------------------- | ----: | ---------------- | --------: | -------: | "
                  "-----: | ---------------- | ---------------: |\n";
  std::vector<double> errors;
  int good = 0;
  for (const std::string& program : options.programs) {
    Subject subject(options, installation, machine, program);
    const Verdict alone = subject.judge(1);
    const Verdict together = subject.judge(most);
    errors.insert(errors.end(), {alone.error, together.error});
    good += alone.is_good && together.is_good ? 1 : 0;
  }
  llvm::outs() << llvm::formatv(
      "\nMedian error of the predicted time: {0:P0}\n"
      "Programs whose choice is within {1:P0} of the fastest, at both rank counts: {2} of {3}\n",
      median(errors), kGoodChoice - 1, good, options.programs.size());
}

}  // namespace
}  // namespace toroid

int main(int argc, const char** argv) {
  const auto options = toroid::parse_command_line<toroid::CommandLine>(
      argc, argv, "compares the cost model's predictions and choices with measured times\n");
  if (!options) return 1;
  try {
    toroid::measure(*options, toroid::find_installation(argv[0]));
    return 0;
  } catch (const std::exception& problem) {
    llvm::WithColor::error(llvm::errs(), "toroid-accuracy") << problem.what() << "\n";
    return 1;
  }
}
