// toroid-bench: builds programs with gcc, its peers and toroid, runs them in turns, checks their
// results and prints the ratios. docs/performance.md has the method.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/WithColor.h>

#include <chrono>
#include <cmath>
#include <limits>

#include "commands/command_line.h"
#include "commands/installation.h"
#include "commands/mpirun.h"
#include "commands/progress.h"
#include "commands/stats_file.h"
#include "commands/timing.h"

namespace toroid {
namespace {

namespace cl = llvm::cl;

constexpr unsigned kTimeoutSeconds = 300;
constexpr double kNever = std::numeric_limits<double>::infinity();

struct CommandLine {
  cl::list<std::string> programs{cl::Positional, cl::OneOrMore, cl::desc("PROGRAM...")};
  cl::opt<std::string> arguments{"args", cl::desc("The programs' arguments")};
  cl::opt<std::string> flags{"flags", cl::init(kNativeFlags), cl::desc("Flags for every compiler")};
  cl::opt<std::string> toroid_flags{"toroid-flags", cl::desc("More flags for toroid-cc")};
  cl::opt<unsigned> cores{"cores", cl::init(llvm::hardware_concurrency().compute_thread_count()),
                          cl::desc("Threads, or ranks of one thread")};
  cl::opt<unsigned> runs{"runs", cl::init(3), cl::desc("Runs of each build; the fastest counts")};
  cl::opt<std::string> recorded{
      "recorded", cl::value_desc("CSV"),
      cl::desc("Peers' recorded speed-ups: a name first and the best last on each line")};
};

double seconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// One way to run a program.
struct Contender {
  Words command;
  double seconds = kNever;
  std::string output;
};

/// Peers fuse multiply-adds differently, so hashes may differ, but printed numbers must be close.
bool is_close(const std::string& left, const std::string& right) {
  const Words first = split(left);
  const Words second = split(right);
  return first.size() == second.size() &&
         llvm::all_of(llvm::zip(first, second), [](const auto& pair) {
           const auto& [one, other] = pair;
           double a = 0;
           double b = 0;
           if (!llvm::StringRef(one).contains('.') || !llvm::to_float(one, a) ||
               !llvm::to_float(other, b))
             return true;
           return std::abs(a - b) <= 1e-4 * std::max(std::abs(a), std::abs(b));
         });
}

class Benchmark {
 public:
  Benchmark(const CommandLine& options, const Installation& installation, std::string source,
            const Progress& progress)
      : options_(&options),
        progress_(&progress),
        source_(std::move(source)),
        is_c_(llvm::sys::path::extension(source_) == ".c"),
        toroid_(Words{installation.bin + (is_c_ ? "/toroid-cc" : "/toroid-c++")} +
                split(options.toroid_flags)) {}

  /// Prints one row and returns toroid's ratios to the best peer, with threads and with ranks.
  std::array<double, 2> run() {
    const Words gcc{is_c_ ? "gcc" : "g++"};
    const Words clang{is_c_ ? "clang-19" : "clang++-19",
                      "-fopenmp",
                      "-mllvm",
                      "-polly",
                      "-mllvm",
                      "-polly-parallel",
                      "-mllvm",
                      "-polly-vectorizer=stripmine"};
    const Words threads{"env", "OMP_NUM_THREADS=" + std::to_string(options_->cores)};
    const Words ranks = local_mpirun(static_cast<int>(options_->cores), {"OMP_NUM_THREADS=1"});
    std::string translated;
    const double building = seconds_of([&] { translated = build(toroid_, "toroid"); });
    Contender sequential{{build(gcc, "gcc")}};
    Contender polly = peer([&] { return threads + Words{build(clang, "polly")}; });
    Contender pluto = peer([&] { return threads + Words{build_with_pluto()}; });
    Contender with_threads{threads + Words{translated}};
    Contender with_ranks{ranks + Words{translated}};
    for (unsigned turn = 0; turn < options_->runs; ++turn) {
      progress_->describe(llvm::formatv("run {0} of {1}", turn + 1, options_->runs.getValue()));
      // Memory that the last run freed is often much faster to get than other memory, so the order
      // varies.
      time(sequential);
      time(turn % 2 == 0 ? with_threads : with_ranks);
      time(turn % 2 == 0 ? with_ranks : with_threads);
      for (Contender* other : {&polly, &pluto}) time_peer(*other, sequential);
    }

    Contender exact{{build(gcc + Words{"-ffp-contract=off"}, "exact")}};
    Contender exact_toroid{
        Words{"env", "TOROID_DISTRIBUTE=always", "TOROID_STATS=" + folder_ / "stats"} + ranks +
        Words{build(toroid_ + Words{"-ffp-contract=off"}, "exact_toroid")}};
    time(exact);
    time(exact_toroid);
    if (exact.output != exact_toroid.output || with_threads.output != with_ranks.output ||
        !is_close(with_ranks.output, sequential.output))
      throw std::runtime_error(source_ + ": toroid's output differs from the sequential one");

    const auto speedup = [&](const Contender& contender) {
      return sequential.seconds / contender.seconds;
    };
    const auto cell = [](double value) {
      return value > 0 ? llvm::formatv("{0:F2}", value).str() : "-";
    };
    const double best = std::max({1.0, speedup(polly), speedup(pluto), recorded_speedup()});
    progress_->clear();
    llvm::outs() << llvm::formatv(
        "| {0,-21} | {1,7:F3} | {2,5} | {3,5} | {4,8} | {5,7} | {6,7} | {7,14} | {8,12} | {9,7:P0} "
        "| {10,9:F1} |\n",
        llvm::sys::path::stem(source_), sequential.seconds, cell(speedup(polly)),
        cell(speedup(pluto)), cell(recorded_speedup()), cell(speedup(with_threads)),
        cell(speedup(with_ranks)), cell(speedup(with_threads) / best),
        cell(speedup(with_ranks) / best), busiest_share(), building);
    llvm::outs().flush();
    return {speedup(with_threads) / best, speedup(with_ranks) / best};
  }

 private:
  std::string build(const Words& compiler, const std::string& name,
                    const std::string& source = "") {
    progress_->describe("building with " + name);
    const std::string log = folder_ / "log";
    if (run_process(compiler + split(options_->flags) +
                        Words{source.empty() ? source_ : source, "-o", folder_ / name, "-lm"},
                    {.error = log}, kTimeoutSeconds) != 0)
      throw std::runtime_error("cannot build " + source_ + ":\n" + read_file(log));
    return folder_ / name;
  }

  std::string build_with_pluto() {
    const std::string output = folder_ / "pluto.c";
    // Pluto leaves files in its working directory.
    llvm::SmallString<128> source(source_);
    std::ignore = llvm::sys::fs::make_absolute(source);
    if (!is_c_ || !llvm::sys::findProgramByName("polycc") ||
        run_process({"env", "-C", folder_.path(), "polycc", source.str().str(), "--tile",
                     "--parallel", "-o", output},
                    {.output = folder_ / "log", .error = folder_ / "log"}, kTimeoutSeconds) != 0)
      throw std::runtime_error("Pluto cannot build it");
    return build({"gcc", "-fopenmp"}, "pluto", output);
  }

  /// A peer that cannot build the program, fails or gives another result gets no figure.
  static Contender peer(const std::function<Words()>& command) {
    try {
      return {command()};
    } catch (const std::runtime_error&) {
      return {};
    }
  }

  void time_peer(Contender& contender, const Contender& sequential) {
    try {
      // One that is far behind gcc needs no second run.
      if (!contender.command.empty() &&
          (contender.seconds == kNever || contender.seconds < 2 * sequential.seconds))
        time(contender);
      if (!is_close(contender.output, sequential.output)) contender = {};
    } catch (const std::runtime_error&) {
      contender = {};
    }
  }

  /// Takes the program's own "seconds:" line from standard error, or else the whole run's time.
  void time(Contender& contender) {
    const Streams streams{"", folder_ / "output", folder_ / "errors"};
    int status = 0;
    double seconds = seconds_of([&] {
      status =
          run_process(contender.command + split(options_->arguments), streams, kTimeoutSeconds);
    });
    const std::string errors = read_file(folder_ / "errors");
    if (status != 0) throw std::runtime_error(source_ + " failed:\n" + errors);
    if (const Words rest = split(llvm::StringRef(errors).split("seconds:").second); !rest.empty())
      llvm::to_float(rest.front(), seconds);
    contender.seconds = std::min(contender.seconds, seconds);
    contender.output = read_file(folder_ / "output");
  }

  /// Of all computing in the run that was forced onto every rank.
  [[nodiscard]] double busiest_share() const {
    double all = 0;
    double most = 0;
    for (const MeasuredRegion& region : read_stats_file(folder_ / "stats")) {
      all += region.compute_seconds;
      most += region.most_compute_seconds;
    }
    return all > 0 ? most / all : 1;
  }

  [[nodiscard]] double recorded_speedup() const {
    double speedup = 0;
    const std::string table = options_->recorded.empty() ? "" : read_file(options_->recorded);
    for (const llvm::StringRef line : llvm::split(table, '\n'))
      if (line.split(',').first == llvm::sys::path::stem(source_))
        llvm::to_float(line.rsplit(',').second.trim(), speedup);
    return speedup;
  }

  const CommandLine* options_;
  const Progress* progress_;
  std::string source_;
  bool is_c_;
  Words toroid_;
  TemporaryFolder folder_;
};

}  // namespace
}  // namespace toroid

int main(int argc, const char** argv) {
  const auto options = toroid::parse_command_line<toroid::CommandLine>(
      argc, argv, "times programs under gcc, Polly, Pluto and toroid\n");
  if (!options) return 1;
  llvm::outs() << "Speed-ups over gcc on " << options->cores
               << " cores. toroid runs as one rank with threads, and as ranks of one thread.\n\n"
               << "| program               | gcc (s) | Polly | Pluto | recorded | threads |   "
                  "ranks | threads / peer | ranks / peer | busiest | build (s) |\n"
               << "| --------------------- | ------: | ----: | ----: | -------: | ------: | "
                  "------: | -------------: | -----------: | ------: | --------: |\n";
  llvm::outs().flush();
  try {
    std::array<double, 2> means{1, 1};
    toroid::Progress progress(options->programs.size());
    for (const std::string& program : options->programs) {
      progress.begin_step(llvm::sys::path::filename(program).str());
      const auto ratios =
          toroid::Benchmark(*options, toroid::find_installation(argv[0]), program, progress).run();
      for (const int at : {0, 1})
        means[at] *= std::pow(ratios[at], 1.0 / static_cast<double>(options->programs.size()));
    }
    llvm::outs() << llvm::formatv(
        "| geometric mean        |         |       |       |          |         |         | "
        "{0,14:F2} | {1,12:F2} |         |           |\n",
        means[0], means[1]);
    return 0;
  } catch (const std::exception& problem) {
    llvm::WithColor::error(llvm::errs(), "toroid-bench") << problem.what() << "\n";
    return 1;
  }
}
