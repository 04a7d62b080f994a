#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/counters.h"
#include "runtime/job.h"

namespace toroid::runtime {

/// A plan on a grid, for certain sizes.
struct Decision {
  int plan = 0;
  plan::Folding folding;
  /// Of a call, by the cost model.
  double seconds = 0;
};

/// All that follows from a call's sizes. Programs tend to call a region with the same ones again.
struct Preparation {
  plan::Symbols sizes;
  bool is_safe = false;
  /// Of each argument, and whether part of it may not exist.
  std::vector<plan::Box> footprints;
  std::vector<bool> is_doubtful;
  /// For rank 0 alone, and for several ranks if that is better or demanded.
  std::optional<Decision> alone;
  std::optional<Decision> together;
  /// For several ranks that have the arrays already, likewise; and what entry and exit would add.
  /// Only a call in a data scope asks for these. It gives the grid on which the scope's last call
  /// left its arrays, which has one rank if none did.
  std::optional<plan::Grid> scope_grid;
  std::optional<Decision> resident;
  double border_seconds = 0;
};

/// The runtime's side of a toroid_region. It lives until the process ends.
class RegionState {
 public:
  /// Reads the region's plan on first use.
  static RegionState& of(toroid_region* region);
  static std::vector<RegionStats> all_stats();

  [[nodiscard]] const plan::Region& plans() const { return plans_; }
  [[nodiscard]] const std::optional<RegionAddress>& address() const { return address_; }

  std::shared_ptr<const Preparation> prepare(const long* sizes,
                                             std::optional<plan::Grid> scope_grid = {});

  /// Adds one call to the statistics: a null `decision` if the guard failed.
  void record(const Decision* decision, bool is_distributed, const std::vector<Counters>& ranks);
  /// Adds the sizes and the time of that call, which began at `start` on now_nanoseconds' clock.
  void record_time(const long* sizes, long start);
  /// Adds what moved for resident arrays outside any call.
  void record_transfers(const std::vector<Counters>& ranks);

  std::atomic<long> calls_in_last_scope = 0;

 private:
  explicit RegionState(const toroid_region& region);

  plan::Region plans_;
  std::optional<RegionAddress> address_;
  std::shared_ptr<const Preparation> last_;
  RegionStats stats_;
};

}  // namespace toroid::runtime
