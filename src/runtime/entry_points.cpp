// Where the runtime gets control: the start and the end of the process, and each call of a region.

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "runtime/guard.h"
#include "runtime/rank.h"
#include "runtime/residence.h"
#include "runtime/stand_in.h"
#include "runtime/summons.h"
#include "toroid/resident.h"

namespace toroid::runtime {
namespace {

/// Below this many bytes written, page faults do not matter.
constexpr long kLargeBytes = 32L << 20;

/// In huge pages, an array that the region touches less of would take far more memory.
constexpr double kDenseShare = 0.25;

/// Returns whether the region seems to be the first to touch one of its large arrays.
bool expect_large_writes(const plan::Region& region, const plan::Symbols& sizes,
                         const Arguments& arguments) {
  bool has_new_pages = false;
  for (const auto& [begin, end, position, base] : arguments.spans) {
    const plan::Array& array = region.arguments[position];
    if (!array.written || array.uncertain || array.table_rank() > 0 || end - begin <= kLargeBytes)
      continue;
    const Undisturbed scope;
    const auto is_dense = [&, bytes = end - begin](const plan::Piece& piece) {
      return estimate_volume(piece, sizes) * static_cast<double>(array.bytes) >=
             kDenseShare * static_cast<double>(bytes);
    };
    if (std::ranges::none_of(array.touches, is_dense)) continue;
    char* const first = pointer_to(static_cast<std::intptr_t>(begin));
    expect_writes(first, first + (end - begin));
    has_new_pages = has_new_pages || !is_in_memory(first + (end - begin) / 2);
  }
  return has_new_pages;
}

Counters run_alone(const toroid_region* region, const Decision& decision,
                   const plan::Symbols& sizes, std::vector<Storage>& storage, bool has_new_pages) {
  const Job& job = Job::get();
  const Call call{.region = region,
                  .plan_index = decision.plan,
                  .folding = &decision.folding,
                  .threads = is_forked() ? 1 : job.machine().threads_alone,
                  .is_timed = !job.settings().stats_path.empty(),
                  .has_new_pages = has_new_pages};
  RootHome home;
  toroid_rank rank(call, home, sizes, storage);
  rank.run();
  return rank.counters();
}

/// Returns nothing, having run nothing, if the other ranks cannot be had for this call.
std::optional<std::vector<Counters>> try_together(toroid_region* region, const Decision& decision,
                                                  const Preparation& preparation,
                                                  std::vector<Storage>& storage,
                                                  std::vector<StandIn>& stand_ins,
                                                  const std::function<Errand()>& errand) {
  Job& job = Job::get();
  const RegionState& state = RegionState::of(region);
  if (decision.folding.grid().size() == 1)
    return std::vector{run_alone(region, decision, preparation.sizes, storage, false)};
  if (is_forked() || !state.address()) return {};
  const std::unique_lock lock(job.ranks_mutex(), std::try_to_lock);
  if (!lock || job.world() == MPI_COMM_NULL) return {};
  for (std::size_t at = 0; at < preparation.is_doubtful.size(); ++at) {
    if (!preparation.is_doubtful[at]) continue;
    const Undisturbed scope;
    std::optional<StandIn> stand_in = StandIn::replace(storage[at], state.plans().arguments[at]);
    if (!stand_in) return {};
    stand_ins.push_back(std::move(*stand_in));
  }
  return run_together(region, decision, preparation.sizes, storage, errand());
}

bool run_region(toroid_region* region, const long* sizes, const toroid_argument* given) {
  RegionState& state = RegionState::of(region);
  const bool keeps_stats = !Job::get().settings().stats_path.empty();
  const long start = keeps_stats ? now_nanoseconds() : 0;
  Residence* const residence = Residence::current();
  const std::shared_ptr<const Preparation> preparation =
      state.prepare(sizes, residence != nullptr ? std::optional(residence->grid()) : std::nullopt);
  Arguments arguments{given, std::vector<Storage>(state.plans().arguments.size())};
  std::optional<std::vector<Span>> spans;
  if (preparation->alone)
    spans = view_arguments(state.plans(), preparation->sizes, preparation->footprints, given,
                           arguments.storage);
  if (!spans) {
    Residence::end();
    if (keeps_stats) state.record(nullptr, false, {});
    return false;
  }
  arguments.spans = std::move(*spans);

  const std::vector<int> kept =
      residence != nullptr ? residence->admit(state, *preparation, arguments) : std::vector<int>();
  // A huge page would bring the blocks of other ranks into memory along with this one's.
  const bool has_new_pages = (kept.empty() || !residence->discards_results()) &&
                             expect_large_writes(state.plans(), preparation->sizes, arguments);
  const std::optional<Decision>& together =
      kept.empty() ? preparation->together : preparation->resident;
  const auto errand = [&] {
    return kept.empty() ? Errand{} : residence->hand_out(state, preparation, arguments, kept);
  };
  std::vector<StandIn> stand_ins;
  if (const auto counters = together ? try_together(region, *together, *preparation,
                                                    arguments.storage, stand_ins, errand)
                                     : std::nullopt) {
    if (keeps_stats) state.record(&*together, true, *counters);
  } else {
    if (!kept.empty()) residence->fetch_arguments(state.plans(), arguments);
    const Counters own = run_alone(region, *preparation->alone, preparation->sizes,
                                   arguments.storage, has_new_pages);
    if (keeps_stats) state.record(&*preparation->alone, false, {own});
  }
  for (const StandIn& stand_in : stand_ins) stand_in.write_back();
  if (keeps_stats) state.record_time(sizes, start);
  return true;
}

void end_job() {
  Job& job = Job::get();
  if (is_forked()) return;
  if (const std::string& path = job.settings().stats_path;
      !path.empty() && !(std::ofstream(path) << to_json(RegionState::all_stats()) << std::flush))
    std::fprintf(stderr, "toroid: error: cannot write TOROID_STATS='%s': %s\n", path.c_str(),
                 std::strerror(errno));
  // If another thread is still inside a region, the launcher ends the other ranks.
  const std::unique_lock lock(job.ranks_mutex(), std::try_to_lock);
  if (!lock || job.world() == MPI_COMM_NULL) return;
  dismiss();
  job.stop();
}

/// The loader runs this after the program's destructors and exit handlers.
__attribute__((destructor)) void end_last() {
  if (!is_forked() && Job::get().world() != MPI_COMM_NULL) std::fflush(nullptr);
  end_job();
}

/// The program depends on this library, so this runs before any of its constructors. The other
/// ranks never get further, and come here from src/early.
__attribute__((constructor)) void start_job() {
  const Undisturbed scope;
  if (Job::get().rank() == 0) {
    std::at_quick_exit(end_job);
    return;
  }
  or_fail(serve);
  Job::get().stop();
  std::fflush(nullptr);
  _exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace toroid::runtime

int toroid_run_resident(toroid_region* region, const long* sizes,
                        const toroid_argument* arguments) {
  return toroid::runtime::or_fail(
      [&] { return toroid::runtime::run_region(region, sizes, arguments) ? 1 : 0; });
}

int toroid_run(toroid_region* region, const long* sizes, const toroid_argument* arguments) {
  toroid_release();
  return toroid_run_resident(region, sizes, arguments);
}
