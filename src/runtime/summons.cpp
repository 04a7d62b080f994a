#include "runtime/summons.h"

#include <unistd.h>

#include <cstring>
#include <numeric>

#include "runtime/rank.h"

namespace toroid::runtime {
namespace {

/// A rank that waits for a region spins this long, in case regions come in quick succession.
constexpr long kParkedPatience = 500'000;

/// Room for any scalar.
struct alignas(16) Value {
  std::array<char, 32> bytes;
};

/// All that a parked rank needs, apart from the errand and the region's scalars, which follow it.
struct Summons {
  enum class Kind : std::uint8_t { Call, Errand, Dismissal };
  Kind kind = Kind::Call;
  /// 0 if there is none.
  std::size_t errand_bytes = 0;
  bool is_timed = false;
  RegionAddress region;
  int plan = 0;
  plan::Shape shape;
  int threads = 1;
  std::fenv_t environment{};
  std::array<long, plan::Symbols::kTime> sizes{};
};

struct Report {
  Counters counters;
  Traces traces;
};

void broadcast(void* data, std::size_t bytes, long patience) {
  for (Chunks rest({{static_cast<char*>(data), bytes}}); !rest.empty();) {
    const Segment part = rest.take(kInnerChunk).front();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(part.address, static_cast<int>(part.bytes), MPI_BYTE, 0, Job::get().world(),
               &request);
    wait_for(request, patience);
  }
}

void summon(Summons& summons, const Errand& errand) {
  std::vector<char> bytes = errand.chores.empty() ? std::vector<char>() : errand.packed();
  summons.errand_bytes = bytes.size();
  broadcast(&summons, sizeof summons, kBusyPatience);
  if (!bytes.empty()) broadcast(bytes.data(), bytes.size(), kBusyPatience);
}

Errand receive_errand(const Summons& summons) {
  if (summons.errand_bytes == 0) return {};
  std::vector<char> bytes(summons.errand_bytes);
  broadcast(bytes.data(), bytes.size(), kBusyPatience);
  return Errand::unpacked(bytes);
}

/// On rank 0, those of the first `ranks` ranks.
std::vector<Report> gather(const Report& own, int ranks) {
  Job& job = Job::get();
  if (job.rank() >= ranks) return {};
  std::vector<int> members(ranks);
  std::iota(members.begin(), members.end(), 0);
  std::vector<Report> reports(job.rank() == 0 ? ranks : 0);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Igather(&own, sizeof own, MPI_BYTE, reports.data(), sizeof own, MPI_BYTE, 0,
              job.network()->group(members), &request);
  wait_for(request, kBusyPatience);
  return reports;
}

std::vector<Report> do_chores(const Errand& errand) {
  Network& network = *Job::get().network();
  return gather({run_chores(errand, network), {}}, network.size());
}

/// Shares the scalars that the region only reads. On other ranks, `storage` then points into the
/// result.
std::vector<Value> share_values(const plan::Region& region, std::vector<Storage>& storage) {
  const bool is_source = Job::get().rank() == 0;
  std::vector<Value> values;
  values.reserve(region.arguments.size());
  for (std::size_t at = 0; at < region.arguments.size(); ++at) {
    if (!region.arguments[at].is_value()) continue;
    char* const bytes = values.emplace_back().bytes.data();
    if (is_source)
      std::memcpy(bytes, storage[at].view.origin, region.arguments[at].bytes);
    else
      storage[at].view.origin = bytes;
  }
  if (!values.empty()) broadcast(values.data(), values.size() * sizeof(Value), kBusyPatience);
  return values;
}

/// Returns the reports of the ranks that had something to do, on rank 0.
std::vector<Report> take_part(const Summons& summons, const Errand& errand, toroid_region* region,
                              const plan::Folding& folding, const plan::Symbols& sizes,
                              std::vector<Storage>& storage) {
  Job& job = Job::get();
  const plan::Region& plans = RegionState::of(region).plans();
  const std::vector<Value> values = share_values(plans, storage);
  // A rank outside the grid may still hold values that the call needs.
  Report own{run_chores(errand, *job.network()), {}};
  if (job.rank() < summons.shape.grid.size()) {
    const Call call{region,        summons.plan,        &folding,        summons.threads,
                    job.network(), summons.environment, summons.is_timed};
    ResidentHome home(errand);
    toroid_rank rank(call, home, sizes, storage);
    rank.run();
    Counters counters = rank.counters();
    counters.peak_bytes += own.counters.held_bytes;
    own.counters.add(counters);
    own.traces = rank.traces();
  }
  return gather(own, errand.chores.empty() ? summons.shape.grid.size() : job.network()->size());
}

std::vector<Counters> counters_of(const std::vector<Report>& reports) {
  std::vector<Counters> counters;
  counters.reserve(reports.size());
  for (const Report& report : reports) counters.push_back(report.counters);
  return counters;
}

}  // namespace

std::vector<Counters> run_together(toroid_region* region, const Decision& decision,
                                   const plan::Symbols& sizes, std::vector<Storage>& storage,
                                   const Errand& errand) {
  const Job& job = Job::get();
  Summons summons{Summons::Kind::Call,
                  0,
                  !job.settings().stats_path.empty(),
                  RegionState::of(region).address().value_or(RegionAddress{}),
                  decision.plan,
                  decision.folding.shape(),
                  job.machine().threads};
  std::fegetenv(&summons.environment);
  std::copy_n(&sizes[0], summons.sizes.size(), summons.sizes.begin());

  Traces traces;
  std::vector<Counters> counters;
  {
    const Undisturbed scope;
    summon(summons, errand);
    const std::vector<Report> reports =
        take_part(summons, errand, region, decision.folding, sizes, storage);
    for (const Report& report : reports) traces.add(report.traces);
    counters = counters_of(reports);
  }
  traces.leave();
  return counters;
}

std::vector<Counters> run_errand(const Errand& errand) {
  Job& job = Job::get();
  if (is_forked()) fail("a child process needs an array that is on its parent's ranks");
  const std::scoped_lock lock(job.ranks_mutex());
  // The process is ending, on another thread.
  if (job.world() == MPI_COMM_NULL)
    for (;;) pause();
  Summons summons{.kind = Summons::Kind::Errand};
  summon(summons, errand);
  return counters_of(do_chores(errand));
}

void serve() {
  for (;;) {
    Summons summons;
    broadcast(&summons, sizeof summons, kParkedPatience);
    if (summons.kind == Summons::Kind::Dismissal) return;
    const Errand errand = receive_errand(summons);
    if (summons.kind == Summons::Kind::Errand) {
      do_chores(errand);
      continue;
    }
    toroid_region* region = Job::get().region_at(summons.region);
    const plan::Region& plans = RegionState::of(region).plans();
    plan::Symbols sizes;
    std::ranges::copy(summons.sizes, &sizes[0]);
    std::vector<Storage> storage(plans.arguments.size());
    take_part(summons, errand, region,
              plan::Folding(plans.plans[summons.plan], sizes, summons.shape), sizes, storage);
  }
}

void dismiss() {
  Summons summons{.kind = Summons::Kind::Dismissal};
  summon(summons, {});
}

}  // namespace toroid::runtime
