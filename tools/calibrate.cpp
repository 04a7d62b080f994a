// Measures this machine for the cost model: mpirun -np N toroid-calibrate FILE
//
// Messages and memory go through the runtime's own code, so they cost what they cost in a region.
// Like the runtime, this tool needs no LLVM, since it must build where the programs run.

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <thread>

#include "commands/progress.h"
#include "cost/machine_file.h"
#include "runtime/messages.h"

// Programs are compiled for the machine that they run on; this tool may not have been.
#if defined(__x86_64__)
#define FOR_THIS_PROCESSOR __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define FOR_THIS_PROCESSOR __attribute__((noinline))
#endif

namespace {

using toroid::cost::Machine;
using namespace toroid::runtime;

constexpr const char* kUsage =
    "usage: mpirun -np N toroid-calibrate FILE\n\n"
    "Measures messages, memory and arithmetic, and writes the machine file FILE. Start it as you\n"
    "start your programs, on an idle machine. Then set TOROID_MACHINE=FILE.\n";

constexpr std::size_t kMegabyte = 1 << 20;

struct World {
  int rank = 0;
  int size = 1;

  /// Messages go between the first rank and the last, which is the likeliest to be on another host.
  [[nodiscard]] bool is_in_pair() const { return rank == 0 || rank == size - 1; }
  [[nodiscard]] int peer() const { return size - 1 - rank; }
};

/// Sleeps while it waits, so that it takes no core from a rank that measures.
void meet() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  wait_for(request, 0);
}

/// The seconds that one of `repeats` calls takes, in the third fastest of several rounds: other
/// work on the host slows many of them. `prepare` runs before each round, off the clock.
double seconds_of(
    long repeats, const std::function<void()>& work, const std::function<void()>& prepare = [] {}) {
  std::array<double, 13> rounds{};
  for (double& seconds : rounds) {
    prepare();
    const long start = now_nanoseconds();
    for (long repeat = 0; repeat < repeats; ++repeat) work();
    seconds = static_cast<double>(now_nanoseconds() - start) * 1e-9 / static_cast<double>(repeats);
  }
  std::ranges::sort(rounds);
  return rounds[2];
}

/// The ranks of the pair send each other `bytes`, as neighbours do with their halos.
double exchange_seconds(const World& world, std::size_t bytes, long repeats) {
  std::vector<char> outgoing(bytes);
  std::vector<char> incoming(bytes);
  Counters counters;
  Courier courier(MPI_COMM_WORLD, counters);
  return seconds_of(repeats, [&] {
    courier.receive(world.peer(), Purpose::Exchange, {{incoming.data(), bytes}});
    courier.send(world.peer(), Purpose::Exchange, {{outgoing.data(), bytes}});
    courier.finish();
  });
}

double message_seconds(const World& world) { return exchange_seconds(world, 512, 1000); }

double network_speed(const World& world) {
  constexpr std::size_t kBytes = 4 * kMegabyte;
  return kBytes / exchange_seconds(world, kBytes, 8);
}

/// A block goes out into new pages, and comes back.
double border_speed(const World& world) {
  constexpr std::size_t kBytes = 64 * kMegabyte;
  Counters counters;
  Courier courier(MPI_COMM_WORLD, counters);
  std::vector<char> whole(world.rank == 0 ? kBytes : 0);
  std::size_t capacity = kBytes;
  return 2 * kBytes / seconds_of(1, [&] {
           // The runtime would use the last buffer again, but gives it back for a larger one.
           const Buffer block(world.rank == 0 ? 0 : capacity += 2 * kMegabyte);
           char* const data = world.rank == 0 ? whole.data() : block.data();
           for (const Purpose purpose : {Purpose::Entry, Purpose::Exit}) {
             if ((purpose == Purpose::Entry) == (world.rank == 0))
               courier.send(world.peer(), purpose, {{data, kBytes}});
             else
               courier.receive(world.peer(), purpose, {{data, kBytes}});
             courier.finish();
           }
         });
}

double wake_seconds(const World& world) {
  return seconds_of(
      1,
      [&] {
        int summons = 0;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibcast(&summons, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
        wait_for(request, world.rank == 0 ? kBusyPatience : 0);
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        wait_for(request, kBusyPatience);
      },
      [&] {
        if (world.rank == 0) std::this_thread::sleep_for(std::chrono::milliseconds(40));
      });
}

double fork_seconds(const World& /*world*/) {
  return seconds_of(200, [] {
#pragma omp parallel
    asm volatile("");
  });
}

// The loops below stand for the three paces of a statement. Each states its operations as the cost
// model counts them: one for each load, store and operator.

constexpr double kRecurrenceOperations = 5;
FOR_THIS_PROCESSOR void run_recurrence(double* x, const double* y, long count) {
  for (long at = 1; at < count; ++at) x[at] = (x[at - 1] + y[at]) * 0.5;
}

constexpr double kStencilOperations = 7;
/// One array is read. The other is written, which moves it in and out.
constexpr double kStencilBytes = 3 * sizeof(double);
FOR_THIS_PROCESSOR void run_stencil(double* x, const double* y, long count) {
#pragma omp simd
  for (long at = 1; at < count - 1; ++at) x[at] = (y[at - 1] + y[at] + y[at + 1]) * 0.25;
}

constexpr double kProductOperations = 5;
constexpr long kTileRows = 12;
constexpr long kTileColumns = 8;
FOR_THIS_PROCESSOR void run_product(double* c, const double* panels, long terms) {
  using Row = double __attribute__((vector_size(kTileColumns * sizeof(double))));
  Row sums[kTileRows] = {};
  for (long term = 0; term < terms; ++term) {
    const double* const a = panels + term * (kTileRows + kTileColumns);
    Row b;
    std::memcpy(&b, a + kTileRows, sizeof b);
#pragma GCC unroll 12
    for (long row = 0; row < kTileRows; ++row) sums[row] += a[row] * b;
  }
  std::memcpy(c, sums, sizeof sums);
}

/// The elements a second of `loop`, over two arrays of `bytes` in all.
double element_rate(void (*loop)(double*, const double*, long), std::size_t bytes) {
  const auto count = static_cast<long>(bytes / 2 / sizeof(double));
  std::vector<double> x(count, 1.0);
  const std::vector<double> y(count, 1.0);
  const auto repeats = static_cast<long>(std::max<std::size_t>(1, 64 * kMegabyte / bytes));
  return static_cast<double>(count) /
         seconds_of(repeats, [&] { loop(x.data(), y.data(), count); }, meet);
}

constexpr std::size_t kInCache = kMegabyte / 4;
constexpr std::size_t kBeyondCache = 128 * kMegabyte;

double memory_speed(const World& /*world*/) {
  return kStencilBytes * element_rate(run_stencil, kBeyondCache);
}

/// The most data that streams clearly faster than memory does.
double cache_bytes(const World& /*world*/) {
  const double from_memory = element_rate(run_stencil, kBeyondCache);
  std::size_t fits = kInCache;
  for (std::size_t bytes = 2 * kInCache; bytes < kBeyondCache; bytes *= 2)
    if (element_rate(run_stencil, bytes) > 1.5 * from_memory) fits = bytes;
  return static_cast<double>(fits);
}

// A whole kernel reaches only a share of its innermost loop's speed: a tile has edges and rows that
// are not yet in the cache, and a product packs its operands. The shares fit the workloads.
constexpr double kVectorShare = 0.6;
constexpr double kTileShare = 0.75;

double scalar_speed(const World& /*world*/) {
  return kRecurrenceOperations * element_rate(run_recurrence, kInCache);
}

double vector_speed(const World& /*world*/) {
  return kVectorShare * kStencilOperations * element_rate(run_stencil, kInCache);
}

double tile_speed(const World& /*world*/) {
  constexpr long kTerms = 192;
  const std::vector<double> panels(kTerms * (kTileRows + kTileColumns), 1.0);
  std::vector<double> tile(kTileRows * kTileColumns);
  return kTileShare * kProductOperations * kTerms * kTileRows * kTileColumns /
         seconds_of(10'000, [&] { run_product(tile.data(), panels.data(), kTerms); }, meet);
}

struct Measurement {
  /// Who takes part.
  enum class Needs : std::uint8_t { Pair, SeveralRanks, Threads, Nothing };
  const char* name;
  const char* unit;
  Needs needs;
  double (*take)(const World&);
  double Machine::* result;
};

using enum Measurement::Needs;
constexpr std::array kMeasurements{
    Measurement{"latency", "s", Pair, message_seconds, &Machine::message_seconds},
    Measurement{"bandwidth", "bytes/s", Pair, network_speed, &Machine::network_bytes_per_second},
    Measurement{"entry and exit", "bytes/s", Pair, border_speed, &Machine::border_bytes_per_second},
    Measurement{"waking ranks", "s", SeveralRanks, wake_seconds, &Machine::wake_seconds},
    Measurement{"starting threads", "s", Threads, fork_seconds, &Machine::fork_seconds},
    Measurement{"memory", "bytes/s", Nothing, memory_speed, &Machine::memory_bytes_per_second},
    Measurement{"cache", "bytes", Nothing, cache_bytes, &Machine::cache_bytes},
    Measurement{"scalar arithmetic", "operations/s", Nothing, scalar_speed,
                &Machine::scalar_operations_per_second},
    Measurement{"vector arithmetic", "operations/s", Nothing, vector_speed,
                &Machine::vector_operations_per_second},
    Measurement{"register tiles", "operations/s", Nothing, tile_speed,
                &Machine::tile_operations_per_second}};

/// Only rank 0's result counts.
Machine calibrate(const World& world) {
  Machine machine;
  toroid::Progress progress(kMeasurements.size());
  std::ostringstream results;
  for (const auto& [name, unit, needs, take, result] : kMeasurements) {
    if (world.rank == 0) progress.begin_step(std::string("measuring ") + name);
    const char* lack = "";
    if ((needs == Pair || needs == SeveralRanks) && world.size == 1)
      lack = " (the default: measuring it takes two ranks)";
    else if (needs == Threads && std::min(omp_get_max_threads(), omp_get_num_procs()) == 1)
      lack = " (the default: this rank has one core)";
    else if (needs == Pair ? world.is_in_pair() : needs != Threads || world.rank == 0)
      machine.*result = take(world);
    meet();
    results << name << ": " << std::setprecision(3) << machine.*result << " " << unit << lack
            << "\n";
  }
  progress.clear();
  if (world.rank == 0) std::cout << results.str() << std::flush;
  return machine;
}

/// The new text is written beside a regular file and then renamed, so a failure leaves the old one
/// whole. Opening comes first, so that a bad path costs no measuring.
class Output {
 public:
  explicit Output(const std::filesystem::path& path)
      : is_special_(exists(path) && !is_regular_file(path)),
        target_(is_special_ ? path : weakly_canonical(path)),
        draft_(target_.string() + (is_special_ ? "" : "." + std::to_string(getpid()))),
        file_(draft_) {
    check();
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() {
    if (!is_special_) std::remove(draft_.c_str());
  }

  void write(const std::string& text) {
    file_ << text;
    file_.close();
    check();
    if (!is_special_) std::filesystem::rename(draft_, target_);
  }

 private:
  void check() const {
    if (!file_)
      throw std::runtime_error("cannot write '" + target_.string() + "': " + std::strerror(errno));
  }

  bool is_special_;
  std::filesystem::path target_;
  std::string draft_;
  std::ofstream file_;
};

/// Runs `action` on rank 0, and tells every rank whether it went well.
bool on_first_rank(const World& world, const std::function<void()>& action) {
  int is_fine = 1;
  try {
    if (world.rank == 0) action();
  } catch (const std::exception& problem) {
    std::cerr << "toroid-calibrate: error: " << problem.what() << "\n";
    is_fine = 0;
  }
  MPI_Bcast(&is_fine, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return is_fine != 0;
}

int run(const World& world, const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && arguments[0] == "--version") {
    if (world.rank == 0) std::cout << "toroid " TOROID_VERSION "\n";
    return 0;
  }
  if (arguments.size() != 1 || arguments[0].empty() || arguments[0].starts_with('-')) {
    const bool asks = arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "-h");
    if (world.rank == 0) (asks ? std::cout : std::cerr) << kUsage;
    return asks ? 0 : 1;
  }
  const std::string& path = arguments[0];
  std::optional<Output> output;
  if (!on_first_rank(world, [&] { output.emplace(path); })) return 1;
  const Machine machine = calibrate(world);
  const bool is_written = on_first_rank(world, [&] {
    output->write(toroid::cost::machine_text(machine));
    std::cout << "To use it, set " << toroid::cost::kMachineVariable << " to "
              << std::filesystem::absolute(path) << ".\n";
  });
  return is_written ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  World world;
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  const int status = run(world, {argv + 1, argv + argc});
  MPI_Finalize();
  return status;
}
