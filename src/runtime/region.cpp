#include "runtime/region.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "runtime/environment.h"
#include "runtime/guard.h"

namespace toroid::runtime {
namespace {

/// Weighing the plans takes tens of microseconds, so less work than this runs without it.
constexpr double kTinySeconds = 2e-5;

static_assert(plan::kInterface == TOROID_INTERFACE);

struct Registry {
  /// Guards the list, and each region's cache and statistics.
  std::mutex mutex;
  std::vector<RegionState*> regions;
};

Registry& registry() {
  static Registry* const instance = [] {
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   [] { registry().mutex.unlock(); });
    return new Registry;
  }();
  return *instance;
}

Decision decide(const plan::Region& region, const plan::Symbols& sizes, cost::Policy policy,
                const cost::Pricer& price = {}) {
  const Job& job = Job::get();
  const std::vector<cost::Choice> choices =
      cost::rank_choices(region, sizes, job.machine(), policy, job.settings().wishes, price);
  const cost::Choice& best = choices[job.settings().plan.value_or(0) % choices.size()];
  return {best.plan, plan::Folding(region.plans[best.plan], sizes, best.shape),
          best.estimate.seconds()};
}

/// A farm deals out each task's data from rank 0, and takes its results back.
bool can_leave_arrays(const plan::Folding& folding) {
  return folding.grid().size() > 1 && !folding.plan().is_farm;
}

/// Of entry and exit, a call on resident arrays pays only for waking the ranks, unless it needs
/// them on another grid.
void choose_resident_plan(const plan::Region& region, Preparation& preparation) {
  const Job& job = Job::get();
  Decision resident = decide(
      region, preparation.sizes, job.settings().policy,
      [&](plan::Folding& folding, const cost::Machine& machine) {
        cost::Estimate estimate = cost::estimate(folding, preparation.sizes, machine);
        const plan::Grid grid = folding.grid();
        if (!can_leave_arrays(folding)) return estimate;
        const bool moves = preparation.scope_grid->size() > 1 && grid != preparation.scope_grid;
        const double per_rank =
            (estimate.entry_exit_seconds - machine.wake_seconds) / (grid.size() - 1);
        estimate.entry_exit_seconds = machine.wake_seconds + (moves ? per_rank : 0);
        return estimate;
      });
  if (!can_leave_arrays(resident.folding)) return;
  preparation.border_seconds =
      cost::estimate(resident.folding, preparation.sizes, job.machine()).entry_exit_seconds;
  preparation.resident = std::move(resident);
}

void choose_plans(const plan::Region& region, Preparation& preparation) {
  const Job& job = Job::get();
  const cost::Policy policy = job.settings().policy;
  const int simplest =
      region.plans.back().strategy == "serial" ? static_cast<int>(region.plans.size()) - 1 : 0;
  preparation.alone.emplace(simplest, plan::Folding(region.plans[simplest], preparation.sizes, {}));
  double seconds = 0;
  for (int phase = 0; phase < std::ssize(region.plans[simplest].phases); ++phase)
    seconds += preparation.alone->folding.load(phase).seconds;
  preparation.alone->seconds = seconds;

  if (seconds > kTinySeconds)
    preparation.alone = decide(region, preparation.sizes, cost::Policy::Never);
  if (policy == cost::Policy::Never ||
      (policy == cost::Policy::Auto &&
       (job.machine().ranks == 1 || preparation.alone->seconds < job.machine().wake_seconds)))
    return;
  Decision together = decide(region, preparation.sizes, policy);
  if (together.folding.grid().size() > 1 || policy == cost::Policy::Always)
    preparation.together = std::move(together);
  if (preparation.scope_grid) choose_resident_plan(region, preparation);
}

}  // namespace

RegionState::RegionState(const toroid_region& region) : address_(Job::get().address_of(&region)) {
  if (region.interface_version != TOROID_INTERFACE)
    fail(std::string(region.file) +
         " was translated by another version of toroid; translate it again");
  std::vector<std::string_view> lines;
  for (const char* const* line = region.plan; *line != nullptr; ++line) lines.emplace_back(*line);
  plans_ = plan::parse_region(lines);
  stats_ = {.file_json = region.file,
            .line = region.line,
            .strategy = plans_.plans.front().strategy,
            .grid = "1x1"};
  stats_.ranks.resize(Job::get().machine().ranks);
}

RegionState& RegionState::of(toroid_region* region) {
  const std::atomic_ref state(region->state);
  if (state.load(std::memory_order_acquire) == nullptr) {
    const Undisturbed scope;
    const std::scoped_lock lock(registry().mutex);
    if (state.load() == nullptr)
      state.store(registry().regions.emplace_back(new RegionState(*region)));
  }
  return *static_cast<RegionState*>(state.load(std::memory_order_acquire));
}

std::vector<RegionStats> RegionState::all_stats() {
  const std::scoped_lock lock(registry().mutex);
  std::vector<RegionStats> all;
  for (const RegionState* region : registry().regions) all.push_back(region->stats_);
  return all;
}

std::shared_ptr<const Preparation> RegionState::prepare(const long* sizes,
                                                        std::optional<plan::Grid> scope_grid) {
  const std::size_t count = plans_.sizes.size();
  if (const std::scoped_lock lock(registry().mutex);
      last_ && (!scope_grid || last_->scope_grid == scope_grid) &&
      std::equal(sizes, sizes + count, &last_->sizes[0]))
    return last_;

  const Undisturbed scope;
  Job::get().warn_if_mpi_is_taken();
  const auto preparation = std::make_shared<Preparation>();
  std::copy_n(sizes, count, &preparation->sizes[0]);
  preparation->scope_grid = scope_grid;
  preparation->is_safe = sizes_are_safe(plans_, preparation->sizes);
  if (preparation->is_safe) {
    for (const plan::Array& array : plans_.arguments) {
      const plan::Box footprint = bounding_box(array.touches, preparation->sizes);
      preparation->footprints.push_back(footprint);
      preparation->is_doubtful.push_back(
          array.uncertain && bounding_box(array.valid, preparation->sizes).volume(array.rank()) <
                                 footprint.volume(array.rank()));
    }
    choose_plans(plans_, *preparation);
  }
  const std::scoped_lock lock(registry().mutex);
  return last_ = preparation;
}

void RegionState::record(const Decision* decision, bool is_distributed,
                         const std::vector<Counters>& ranks) {
  const Undisturbed scope;
  record_transfers(ranks);
  const std::scoped_lock lock(registry().mutex);
  ++stats_.calls;
  stats_.fallback_calls += decision == nullptr ? 1 : 0;
  stats_.distributed_calls += is_distributed ? 1 : 0;
  if (decision != nullptr) stats_.predicted_seconds += decision->seconds;
  if (decision == nullptr || (!is_distributed && stats_.distributed_calls > 0)) return;
  stats_.strategy = plans_.plans[decision->plan].strategy;
  stats_.grid = decision->folding.grid().name();
}

void RegionState::record_transfers(const std::vector<Counters>& ranks) {
  const std::scoped_lock lock(registry().mutex);
  stats_.ranks.resize(std::max(stats_.ranks.size(), ranks.size()));
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) stats_.ranks[rank].add(ranks[rank]);
}

void RegionState::record_time(const long* sizes, long start) {
  const Undisturbed scope;
  const std::scoped_lock lock(registry().mutex);
  stats_.seconds += static_cast<double>(now_nanoseconds() - start) * 1e-9;
  stats_.sizes.clear();
  for (std::size_t at = 0; at < plans_.sizes.size(); ++at)
    stats_.sizes.emplace_back(plans_.sizes[at], sizes[at]);
}

}  // namespace toroid::runtime
