#pragma once

#include <list>

#include "runtime/area.h"
#include "runtime/guard.h"
#include "runtime/payback.h"

namespace toroid::runtime {

/// One call's arguments, after the guard has passed them.
struct Arguments {
  const toroid_argument* given = nullptr;
  std::vector<Storage> storage;
  std::vector<Span> spans;
};

/// The arrays that one thread of rank 0 has left on the ranks. They are known by their addresses,
/// so it does not matter which names the program gives them.
class Residence {
 public:
  /// Null unless the thread is between toroid_keep and a release.
  static Residence* current();
  static void begin(bool discards_results);
  /// Brings all arrays home.
  static void end();

  /// No two have the same, and none has 0.
  [[nodiscard]] long serial() const { return serial_; }

  [[nodiscard]] bool discards_results() const { return discards_results_; }

  /// Of the last call that left arrays on the ranks; one rank if there was none.
  [[nodiscard]] plan::Grid grid() const { return grid_; }

  /// For the program's own access.
  void fetch(Interval range, bool writes);
  void discard(const volatile void* base);

  /// Decides whether a call leaves its arrays on the ranks, and returns the arguments that stay.
  /// The others are at home afterwards.
  std::vector<int> admit(RegionState& region, const Preparation& preparation,
                         const Arguments& arguments);

  /// Brings home the arguments apart from `kept`.
  void fetch_arguments(const plan::Region& region, const Arguments& arguments,
                       const std::vector<int>& kept = {});

  /// What the ranks must do before a call with the `resident` decision. From here on, the records
  /// take that call as done.
  Errand hand_out(RegionState& region, const std::shared_ptr<const Preparation>& preparation,
                  Arguments& arguments, const std::vector<int>& kept);

 private:
  Residence();

  void make_room(Interval range, const volatile void* base);
  void give_up(std::list<Area>::iterator area, bool brings_home);
  void run(const Area& area, const std::optional<Chore>& chore);
  void count(const Chore& chore);

  long serial_;
  plan::Grid grid_;
  bool discards_results_ = false;
  /// They do not overlap.
  std::list<Area> areas_;
  std::map<RegionState*, Payback> paybacks_;
  /// What each rank has sent or received since the last call.
  std::vector<long> moved_bytes_;
};

}  // namespace toroid::runtime
