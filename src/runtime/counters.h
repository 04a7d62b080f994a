#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace toroid::runtime {

/// One rank's share of one region, as TOROID_STATS reports it.
struct Counters {
  long entry_bytes = 0;
  long exit_bytes = 0;
  long messages_sent = 0;
  long bytes_sent = 0;
  long peak_bytes = 0;
  long compute_nanoseconds = 0;
  long wait_nanoseconds = 0;

  /// Of `peak_bytes`, what the rank has now.
  long held_bytes = 0;

  void add(const Counters& call);
  /// Counts `bytes` more of the rank's memory towards its peak.
  void hold(long bytes);
  /// Of array data between entry and exit: the same `bytes` to each of `receivers`.
  void count_sends(long receivers, std::size_t bytes);
};

struct RegionStats {
  std::string file_json;
  int line = 0;
  /// Of the last distributed call, or else of the last call.
  std::string strategy;
  std::string grid;
  long calls = 0;
  long distributed_calls = 0;
  /// Calls in which a guard failed, so that the original loops ran.
  long fallback_calls = 0;
  /// Of the last call, by name.
  std::vector<std::pair<std::string, long>> sizes;
  /// Of all calls on rank 0's clock, and by the cost model.
  double seconds = 0;
  double predicted_seconds = 0;
  std::vector<Counters> ranks;
};

std::string to_json(const std::vector<RegionStats>& regions);

inline long now_nanoseconds() {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

}  // namespace toroid::runtime
