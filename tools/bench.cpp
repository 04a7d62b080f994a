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
#include <filesystem>
#include <limits>

#include "bench_chart.h"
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
  cl::list<std::string> programs{cl::Positional, cl::OneOrMore, cl::desc("PROGRAM or LIST.txt...")};
  cl::opt<std::string> arguments{"args", cl::desc("The programs' arguments")};
  cl::opt<std::string> flags{"flags", cl::init(kNativeFlags), cl::desc("Flags for every compiler")};
  cl::opt<std::string> toroid_flags{
      "toroid-flags", cl::desc("More flags for toroid-cc, or for gcc with --by-hand")};
  cl::opt<bool> by_hand{"by-hand",
                        cl::desc("Run the translator and then gcc, in place of toroid-cc")};
  cl::opt<unsigned> cores{"cores", cl::init(llvm::hardware_concurrency().compute_thread_count()),
                          cl::desc("Threads, or ranks of one thread")};
  cl::opt<unsigned> runs{"runs", cl::init(3), cl::desc("Runs of each build; the fastest counts")};
  cl::opt<bool> exact{"exact", cl::init(true),
                      cl::desc("Compare the bits in a further pair of builds")};
  cl::opt<std::string> chart{"chart", cl::value_desc("SVG"), cl::desc("Draw the ratios")};
  cl::opt<std::string> recorded{
      "recorded", cl::value_desc("CSV"),
      cl::desc("Peers' recorded speed-ups: a name first and the best last on each line")};
};

double seconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Case {
  std::string source;
  Words arguments;
};

/// Each line of a list has a program, by its path from the list, and its arguments.
std::vector<Case> read_cases(const CommandLine& options) {
  std::vector<Case> cases;
  for (const std::string& path : options.programs) {
    if (llvm::sys::path::extension(path) != ".txt") {
      cases.push_back({path, split(options.arguments)});
      continue;
    }
    const std::string list = read_file(path);
    for (const llvm::StringRef line : llvm::split(list, '\n'))
      if (const Words words = split(line.split('#').first); !words.empty())
        cases.push_back({std::filesystem::path(path).parent_path() / words.front(),
                         {words.begin() + 1, words.end()}});
  }
  return cases;
}

/// One way to run a program.
struct Contender {
  Words command;
  double seconds = kNever;
  /// Of the last run, with all that the program does not time.
  double whole_seconds = 0;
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
  Benchmark(const CommandLine& options, const Installation& installation, const Case& job,
            const Progress& progress)
      : options_(&options),
        installation_(&installation),
        progress_(&progress),
        source_(job.source),
        arguments_(job.arguments),
        is_c_(llvm::sys::path::extension(source_) == ".c"),
        gcc_{is_c_ ? "gcc" : "g++"} {}

  /// Prints one row.
  BenchRow run() {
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
    const double building = seconds_of([&] { translated = build_with_toroid({}, "toroid"); });
    Contender sequential{{build(gcc_, "gcc")}};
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

    if (with_threads.output != with_ranks.output ||
        !is_close(with_ranks.output, sequential.output) || (options_->exact && !is_exact(ranks)))
      throw std::runtime_error(source_ + ": toroid's output differs from the sequential one");

    const auto speedup = [&](const Contender& contender) {
      return sequential.seconds / contender.seconds;
    };
    const auto cell = [](double value) {
      return value > 0 ? llvm::formatv("{0:F2}", value).str() : "-";
    };
    const double best = std::max({1.0, speedup(polly), speedup(pluto), recorded_speedup()});
    const std::string name =
        llvm::join(Words{llvm::sys::path::stem(source_).str()} + arguments_, " ");
    progress_->clear();
    llvm::outs() << llvm::formatv(
        "| {0,-21} | {1,7:F3} | {2,5} | {3,5} | {4,8} | {5,7} | {6,7} | {7,14} | {8,12} | {9,7} "
        "| {10,9:F1} |\n",
        name, sequential.seconds, cell(speedup(polly)), cell(speedup(pluto)),
        cell(recorded_speedup()), cell(speedup(with_threads)), cell(speedup(with_ranks)),
        cell(speedup(with_threads) / best), cell(speedup(with_ranks) / best),
        options_->exact ? llvm::formatv("{0:P0}", busiest_share()).str() : "-", building);
    llvm::outs().flush();
    return {name, {speedup(with_threads) / best, speedup(with_ranks) / best}};
  }

 private:
  /// Without fused multiply-adds, and forced onto every rank.
  bool is_exact(const Words& ranks) {
    Contender sequential{{build(gcc_ + Words{"-ffp-contract=off"}, "exact")}};
    Contender translated{
        Words{"env", "TOROID_DISTRIBUTE=always", "TOROID_STATS=" + folder_ / "stats"} + ranks +
        Words{build_with_toroid({"-ffp-contract=off"}, "exact_toroid")}};
    time(sequential);
    time(translated);
    return sequential.output == translated.output;
  }

  void run_build_step(const Words& command) {
    const std::string log = folder_ / "log";
    if (run_process(command, {.error = log}, kTimeoutSeconds) != 0)
      throw std::runtime_error("cannot build " + source_ + ":\n" + read_file(log));
  }

  /// `inputs` stand in for the source, which they were made from.
  std::string build(const Words& compiler, const std::string& name, const Words& inputs = {}) {
    progress_->describe("building with " + name);
    const std::string headers = std::filesystem::absolute(source_).parent_path();
    run_build_step(compiler + split(options_->flags) +
                   (inputs.empty() ? Words{source_} : Words{"-iquote", headers} + inputs) +
                   Words{"-o", folder_ / name, "-lm"});
    return folder_ / name;
  }

  std::string build_with_toroid(const Words& more_flags, const std::string& name) {
    const auto& [bin, include, lib] = *installation_;
    const Words flags = split(options_->toroid_flags) + more_flags;
    if (!options_->by_hand)
      return build(Words{bin + (is_c_ ? "/toroid-cc" : "/toroid-c++")} + flags, name);
    const std::string output = folder_ / (is_c_ ? "translated.c" : "translated.cpp");
    run_build_step(Words{bin + "/toroid", source_, "-o", output, "--"} + split(options_->flags));
    return build(gcc_ + flags, name,
                 {output, "-I", include, "-L", lib, "-Wl,-rpath," + lib, "-ltoroid_runtime"});
  }

  std::string build_with_pluto() {
    // Its search, and gcc on its output, can take hours. `timeout` ends their child processes too,
    // which would otherwise disturb all later runs.
    const Words briefly{"timeout", "20"};
    const std::string output = folder_ / "pluto.c";
    // Pluto leaves files in its working directory, and overwrites a source with several regions
    // while it works.
    create_file(folder_ / "copy.c", read_file(source_));
    if (!is_c_ || !llvm::sys::findProgramByName("polycc") ||
        run_process(briefly + Words{"env", "-C", folder_.path(), "polycc", "copy.c", "--tile",
                                    "--parallel", "-o", output},
                    {.output = folder_ / "log", .error = folder_ / "log"}) != 0)
      throw std::runtime_error("Pluto cannot build it");
    return build(briefly + Words{"gcc", "-fopenmp"}, "pluto", {output});
  }

  /// A peer that cannot build the program, fails, gives another result or is cut off gets no
  /// figure.
  static Contender peer(const std::function<Words()>& command) {
    try {
      return {command()};
    } catch (const std::runtime_error&) {
      return {};
    }
  }

  void time_peer(Contender& contender, const Contender& sequential) {
    try {
      // One that is far behind gcc need not finish.
      if (!contender.command.empty())
        time(contender, 1 + static_cast<unsigned>(sequential.whole_seconds + sequential.seconds));
      if (!is_close(contender.output, sequential.output)) contender = {};
    } catch (const std::runtime_error&) {
      contender = {};
    }
  }

  /// Takes the program's own "seconds:" line from standard error, or else the whole run's time.
  void time(Contender& contender, unsigned timeout_seconds = kTimeoutSeconds) {
    const Streams streams{"", folder_ / "output", folder_ / "errors"};
    int status = 0;
    double seconds = contender.whole_seconds = seconds_of(
        [&] { status = run_process(contender.command + arguments_, streams, timeout_seconds); });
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
  const Installation* installation_;
  const Progress* progress_;
  std::string source_;
  Words arguments_;
  bool is_c_;
  Words gcc_;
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
    const std::vector<toroid::Case> cases = toroid::read_cases(*options);
    std::vector<toroid::BenchRow> rows;
    toroid::BenchRow means{"geometric mean"};
    toroid::Progress progress(cases.size());
    const toroid::Installation installation = toroid::find_installation(argv[0]);
    for (const toroid::Case& job : cases) {
      progress.begin_step(llvm::sys::path::filename(job.source).str());
      rows.push_back(toroid::Benchmark(*options, installation, job, progress).run());
      for (const int at : {0, 1})
        means.ratios[at] *=
            std::pow(rows.back().ratios[at], 1.0 / static_cast<double>(cases.size()));
    }
    llvm::outs() << llvm::formatv(
        "| geometric mean        |         |       |       |          |         |         | "
        "{0,14:F2} | {1,12:F2} |         |           |\n",
        means.ratios[0], means.ratios[1]);
    rows.push_back(means);
    if (!options->chart.empty())
      toroid::create_file(options->chart, toroid::bench_chart(rows, options->cores));
    return 0;
  } catch (const std::exception& problem) {
    llvm::WithColor::error(llvm::errs(), "toroid-bench") << problem.what() << "\n";
    return 1;
  }
}
