#pragma once

#include "runtime/region.h"

namespace toroid::runtime {

/// Decides whether a region's arrays should stay on the ranks, in one data scope. That costs entry
/// and exit once and saves some time in each call, but the number of calls is not known. So it
/// waits until the calls so far would have repaid that cost several times, unless the last scope
/// has shown how many to expect. It gives up if the bytes that move between calls eat the saving.
class Payback {
 public:
  explicit Payback(long calls_last_time) : expected_calls_(calls_last_time) {}

  /// Counts a call. `is_sunk` says that entry and exit are paid already, or never will be.
  bool should_stay(const Preparation& preparation, bool is_sunk);

  /// After a call that stayed: the time of all that had to move since the call before.
  void charge(const Preparation& preparation, double seconds);

  [[nodiscard]] long calls() const { return calls_; }
  [[nodiscard]] bool has_given_up() const { return has_given_up_; }

 private:
  long expected_calls_;
  long calls_ = 0;
  /// What staying has saved so far.
  double balance_ = 0;
  bool has_given_up_ = false;
};

}  // namespace toroid::runtime
