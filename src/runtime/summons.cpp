#include "runtime/summons.h"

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

/// All that a parked rank needs, apart from the region's scalars, which follow it.
struct Summons {
  bool is_dismissal = false;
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

/// MPI's blocking calls spin, so every wait here is a poll that can sleep.
void broadcast(void* data, std::size_t bytes, long patience) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(data, static_cast<int>(bytes), MPI_BYTE, 0, Job::get().world(), &request);
  wait_for(request, patience);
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

/// Returns the reports of the grid's ranks, on rank 0.
std::vector<Report> take_part(const Summons& summons, toroid_region* region,
                              const plan::Folding& folding, const plan::Symbols& sizes,
                              std::vector<Storage>& storage) {
  Job& job = Job::get();
  const plan::Region& plans = RegionState::of(region).plans();
  const std::vector<Value> values = share_values(plans, storage);
  std::vector<int> members(summons.shape.grid.size());
  if (job.rank() >= std::ssize(members)) return {};
  std::iota(members.begin(), members.end(), 0);
  MPI_Comm group = job.network()->group(members);

  const Call call{region,        summons.plan,        &folding,        summons.threads,
                  job.network(), summons.environment, summons.is_timed};
  RootHome home;
  toroid_rank rank(call, home, sizes, storage);
  rank.run();
  const Report own{rank.counters(), rank.traces()};
  std::vector<Report> reports(job.rank() == 0 ? members.size() : 0);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Igather(&own, sizeof own, MPI_BYTE, reports.data(), sizeof own, MPI_BYTE, 0, group, &request);
  wait_for(request, kBusyPatience);
  return reports;
}

}  // namespace

std::vector<Counters> run_together(toroid_region* region, const Decision& decision,
                                   const plan::Symbols& sizes, std::vector<Storage>& storage) {
  const Job& job = Job::get();
  Summons summons{false,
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
    broadcast(&summons, sizeof summons, kBusyPatience);
    for (const Report& report : take_part(summons, region, decision.folding, sizes, storage)) {
      traces.add(report.traces);
      counters.push_back(report.counters);
    }
  }
  traces.leave();
  return counters;
}

void serve() {
  for (;;) {
    Summons summons;
    broadcast(&summons, sizeof summons, kParkedPatience);
    if (summons.is_dismissal) return;
    toroid_region* region = Job::get().region_at(summons.region);
    const plan::Region& plans = RegionState::of(region).plans();
    plan::Symbols sizes;
    std::ranges::copy(summons.sizes, &sizes[0]);
    std::vector<Storage> storage(plans.arguments.size());
    take_part(summons, region, plan::Folding(plans.plans[summons.plan], sizes, summons.shape),
              sizes, storage);
  }
}

void dismiss() {
  Summons summons{.is_dismissal = true};
  broadcast(&summons, sizeof summons, kBusyPatience);
}

}  // namespace toroid::runtime
