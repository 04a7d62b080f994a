// Where the runtime gets control: the start and the end of the process, and each call of a region.

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "runtime/guard.h"
#include "runtime/rank.h"
#include "runtime/stand_in.h"
#include "runtime/summons.h"

namespace toroid::runtime {
namespace {

/// Runs `action`, and ends the job with a clear message if it throws.
template <typename Action>
auto or_fail(const Action& action) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    fail("rank " + std::to_string(Job::get().rank()) + " is out of memory");
  } catch (const std::exception& problem) {
    fail(problem.what());
  }
}

Counters run_alone(const toroid_region* region, const Decision& decision,
                   const plan::Symbols& sizes, std::vector<Storage>& storage) {
  const Job& job = Job::get();
  const Call call{.region = region,
                  .plan_index = decision.plan,

                  .folding = &decision.folding,
                  .threads = job.is_forked() ? 1 : job.machine().threads_alone,
                  .is_timed = !job.settings().stats_path.empty()};
  RootHome home;
  toroid_rank rank(call, home, sizes, storage);
  rank.run();
  return rank.counters();
}

/// Returns nothing, having run nothing, if the other ranks cannot be had for this call.
std::optional<std::vector<Counters>> try_together(toroid_region* region, const Decision& decision,
                                                  const Preparation& preparation,
                                                  std::vector<Storage>& storage,
                                                  std::vector<StandIn>& stand_ins) {
  Job& job = Job::get();
  const RegionState& state = RegionState::of(region);
  if (decision.folding.grid().size() == 1)
    return std::vector{run_alone(region, decision, preparation.sizes, storage)};
  if (job.is_forked() || !state.address()) return {};
  const std::unique_lock lock(job.ranks_mutex(), std::try_to_lock);
  if (!lock || job.world() == MPI_COMM_NULL) return {};
  for (std::size_t at = 0; at < preparation.is_doubtful.size(); ++at) {
    if (!preparation.is_doubtful[at]) continue;
    const Undisturbed scope;
    std::optional<StandIn> stand_in = StandIn::replace(storage[at], state.plans().arguments[at]);
    if (!stand_in) return {};
    stand_ins.push_back(std::move(*stand_in));
  }
  return run_together(region, decision, preparation.sizes, storage);
}

bool run_region(toroid_region* region, const long* sizes, const toroid_argument* arguments) {
  RegionState& state = RegionState::of(region);
  const bool keeps_stats = !Job::get().settings().stats_path.empty();
  const long start = keeps_stats ? now_nanoseconds() : 0;
  const std::shared_ptr<const Preparation> preparation = state.prepare(sizes);
  std::vector<Storage> storage(state.plans().arguments.size());
  if (!preparation->alone || !view_arguments(state.plans(), preparation->sizes,
                                             preparation->footprints, arguments, storage)) {
    if (keeps_stats) state.record(nullptr, false, {});
    return false;
  }

  std::vector<StandIn> stand_ins;
  const std::optional<Decision>& together = preparation->together;
  if (const auto counters = together
                                ? try_together(region, *together, *preparation, storage, stand_ins)
                                : std::nullopt) {
    if (keeps_stats) state.record(&*together, true, *counters);
  } else {
    const Counters own = run_alone(region, *preparation->alone, preparation->sizes, storage);
    if (keeps_stats) state.record(&*preparation->alone, false, {own});
  }
  for (const StandIn& stand_in : stand_ins) stand_in.write_back();
  if (keeps_stats) state.record_time(sizes, start);
  return true;
}

/// The program depends on this library, so this runs before any of its constructors. The other
/// ranks never get further.
__attribute__((constructor)) void start_job() {
  const Undisturbed scope;
  if (Job::get().rank() == 0) return;
  or_fail(serve);
  Job::get().stop();
  _exit(EXIT_SUCCESS);
}

/// For the same reason, this runs after the program's destructors and exit handlers.
__attribute__((destructor)) void end_job() {
  Job& job = Job::get();
  if (job.is_forked()) return;
  if (const std::string& path = job.settings().stats_path;
      !path.empty() && !(std::ofstream(path) << to_json(RegionState::all_stats()) << std::flush))
    std::fprintf(stderr, "toroid: error: cannot write TOROID_STATS='%s': %s\n", path.c_str(),
                 std::strerror(errno));
  // If another thread is still inside a region, the launcher ends the other ranks.
  const std::unique_lock lock(job.ranks_mutex(), std::try_to_lock);
  if (!lock || job.world() == MPI_COMM_NULL) return;
  std::fflush(nullptr);
  dismiss();
  job.stop();
}

}  // namespace
}  // namespace toroid::runtime

int toroid_run(toroid_region* region, const long* sizes, const toroid_argument* arguments) {
  return toroid::runtime::or_fail(
      [&] { return toroid::runtime::run_region(region, sizes, arguments) ? 1 : 0; });
}
