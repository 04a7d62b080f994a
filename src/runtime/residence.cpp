#include "runtime/residence.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "plan/residence.h"
#include "runtime/environment.h"
#include "runtime/summons.h"

namespace toroid::runtime {
namespace {

/// Rows that lie further apart than this many times their size are not worth a mirror.
constexpr long kMaxScatter = 16;
constexpr long kSmallMirror = 1L << 26;

/// A plain pointer, since a region may run after the thread's objects are destroyed.
thread_local Residence* residence = nullptr;

/// The memory of one argument, which has a span for each row if it is a table.
struct Reach {
  std::optional<Interval> extent;
  long bytes = 0;
  long shortest_row = plan::kUnbounded;
};

Reach reach_of(const Arguments& arguments, int array) {
  Reach reach;
  for (const Span& span : arguments.spans) {
    if (span.array != array) continue;
    const Interval row{static_cast<std::intptr_t>(span.begin),
                       static_cast<std::intptr_t>(span.end)};
    reach = {hull(reach.extent.value_or(row), row), reach.bytes + row.size(),
             std::min(reach.shortest_row, row.size())};
  }
  return reach;
}

bool can_stay(const Reach& reach) {
  return reach.extent && reach.shortest_row > plan::kNeverResidentBytes &&
         reach.extent->size() / kMaxScatter <= reach.bytes + kSmallMirror;
}

bool has_entry(const plan::Plan& plan, const std::vector<int>& arrays) {
  return std::ranges::any_of(plan.phases, [&](const plan::Phase& phase) {
    return std::ranges::find_first_of(phase.entry, arrays, {}, &plan::Elements::array) !=
           phase.entry.end();
  });
}

Usage usage_of(Workspace& workspace, const std::vector<int>& arrays) {
  const auto bytes_of = [&](Kind kind, int rank) {
    Parcel parcel(workspace);
    for_each_set(workspace, kind, rank, [&](const plan::Elements& elements) {
      if (std::ranges::count(arrays, elements.array) > 0) parcel.add(elements);
    });
    std::vector<Interval> intervals;
    for_each_row(parcel.segments(), [&](char* row, std::size_t bytes) {
      intervals.push_back(interval_at(row, bytes));
    });
    return ByteSet(std::move(intervals));
  };
  Usage usage;
  for (int rank = 0; rank < workspace.folding().grid().size(); ++rank) {
    usage.reads.push_back(bytes_of(&plan::Phase::entry, rank));
    usage.results.push_back(bytes_of(&plan::Phase::exit, rank));
  }
  return usage;
}

void add_layout(std::vector<std::intptr_t>& layout, int array, const Storage& storage) {
  layout.push_back(array);
  layout.insert(layout.end(), std::begin(storage.view.stride), std::end(storage.view.stride));
  if (storage.rows.empty()) layout.push_back(reinterpret_cast<std::intptr_t>(storage.view.origin));
  for (const char* row : storage.rows) layout.push_back(reinterpret_cast<std::intptr_t>(row));
}

}  // namespace

Residence::Residence() : moved_bytes_(Job::get().machine().ranks) {
  static std::atomic<long> count = 0;
  serial_ = ++count;
}

Residence* Residence::current() { return residence; }

void Residence::begin(bool discards_results) {
  const Job& job = Job::get();
  if (residence == nullptr && job.machine().ranks > 1 && !is_forked() &&
      job.settings().policy != cost::Policy::Never) {
    const Undisturbed scope;
    residence = new Residence;
  }
  if (residence != nullptr) residence->discards_results_ = discards_results;
}

void Residence::end() {
  if (residence == nullptr) return;
  const Undisturbed scope;
  const std::unique_ptr<Residence> last(std::exchange(residence, nullptr));
  while (!last->areas_.empty()) last->give_up(last->areas_.begin(), true);
  for (const auto& [region, payback] : last->paybacks_)
    region->calls_in_last_scope = payback.has_given_up() ? 0 : payback.calls();
}

void Residence::count(const Chore& chore) {
  for (const Move& move : chore.moves)
    for (const Stripes& stripes : move.bytes)
      for (const int rank : {move.from, move.to})
        moved_bytes_[rank] += stripes.count * stripes.bytes;
}

void Residence::run(const Area& area, const std::optional<Chore>& chore) {
  if (!chore) return;
  count(*chore);
  area.user->record_transfers(run_errand({{*chore}}));
}

void Residence::give_up(std::list<Area>::iterator area, bool brings_home) {
  run(*area, area->give_up(brings_home));
  areas_.erase(area);
}

void Residence::fetch(Interval range, bool writes) {
  for (Area& area : areas_) {
    if (!area.used().overlaps(range)) continue;
    const Undisturbed scope;
    run(area, area.take_back(range, writes));
  }
}

/// All that a region reaches through a pointer to the start of an array lies in that array.
void Residence::discard(const volatile void* base) {
  const Undisturbed scope;
  for (auto area = areas_.begin(); area != areas_.end();) {
    const bool is_inside = area->bases.contains(base) && !area->bases.contains(nullptr) &&
                           area->used().begin >= reinterpret_cast<std::intptr_t>(base);
    if (is_inside)
      give_up(area++, false);
    else
      ++area;
  }
}

void Residence::fetch_arguments(const plan::Region& region, const Arguments& arguments,
                                const std::vector<int>& kept) {
  for (int array = 0; array < std::ssize(region.arguments) && !areas_.empty(); ++array)
    if (const std::optional<Interval> extent = reach_of(arguments, array).extent;
        extent && std::ranges::count(kept, array) == 0)
      fetch(*extent, region.arguments[array].written);
}

/// Afterwards one area holds `range`, and all that the areas which overlapped it held.
void Residence::make_room(Interval range, const volatile void* base) {
  const auto overlaps = [&](const Area& area) { return area.used().overlaps(range); };
  auto area = std::ranges::find_if(areas_, overlaps);
  if (std::ranges::count_if(areas_, overlaps) != 1 || !area->grow(range)) {
    std::set<const volatile void*> bases;
    for (; area != areas_.end(); area = std::ranges::find_if(areas_, overlaps)) {
      range = hull(range, area->used());
      bases.merge(area->bases);
      give_up(area, true);
    }
    area = areas_.emplace(areas_.end(), range, Job::get().machine().ranks);
    area->bases = std::move(bases);
  }
  area->bases.insert(base);
}

std::vector<int> Residence::admit(RegionState& region, const Preparation& preparation,
                                  const Arguments& arguments) {
  const std::vector<plan::Array>& arrays = region.plans().arguments;
  std::vector<int> kept;
  std::vector<Interval> extents;
  for (int array = 0; preparation.resident && array < std::ssize(arrays); ++array)
    if (const Reach reach = reach_of(arguments, array);
        !preparation.is_doubtful[array] && can_stay(reach)) {
      kept.push_back(array);
      extents.push_back(*reach.extent);
    }
  const Undisturbed scope;
  const bool is_away = std::ranges::any_of(areas_, [&](const Area& area) {
    return area.is_away() && std::ranges::any_of(extents, [&](Interval extent) {
             return extent.overlaps(area.used());
           });
  });
  const bool is_free =
      discards_results_ && !kept.empty() && !has_entry(preparation.resident->folding.plan(), kept);
  if (!paybacks_.try_emplace(&region, region.calls_in_last_scope)
           .first->second.should_stay(preparation, is_away || is_free))
    kept.clear();

  fetch_arguments(region.plans(), arguments, kept);
  for (std::size_t at = 0; at < kept.size(); ++at)
    make_room(extents[at],
              arrays[kept[at]].table_rank() > 0 ? nullptr : arguments.given[kept[at]].address);
  return kept;
}

Errand Residence::hand_out(RegionState& region,
                           const std::shared_ptr<const Preparation>& preparation,
                           Arguments& arguments, const std::vector<int>& kept) {
  const Undisturbed scope;
  const Call call{.folding = &preparation->resident->folding};
  Workspace workspace(call, preparation->sizes, arguments.storage);
  std::vector<Interval> extents;
  extents.reserve(kept.size());
  for (const int array : kept)
    extents.push_back(reach_of(arguments, array).extent.value_or(Interval{}));

  grid_ = workspace.folding().grid();
  Errand errand;
  for (Area& area : areas_) {
    Area::Signature signature{preparation};
    std::vector<int> inside;
    for (std::size_t at = 0; at < kept.size(); ++at) {
      if (!area.used().contains(extents[at])) continue;
      const Storage& storage = arguments.storage[kept[at]];
      inside.push_back(kept[at]);
      add_layout(signature.layout, kept[at], storage);
      errand.residents.push_back(
          {kept[at], area.mirror(), storage.view, storage.box, storage.rows});
    }
    if (inside.empty()) continue;
    area.user = &region;
    count(errand.chores.emplace_back(
        area.hand_out(signature, [&] { return usage_of(workspace, inside); })));
  }
  paybacks_.at(&region).charge(*preparation, static_cast<double>(std::ranges::max(moved_bytes_)) /
                                                 Job::get().machine().network_bytes_per_second);
  std::ranges::fill(moved_bytes_, 0);
  return errand;
}

}  // namespace toroid::runtime
