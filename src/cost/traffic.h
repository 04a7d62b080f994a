#pragma once

// The messages of one call, worked out from its plan as the runtime does, but without any data.

#include <limits>

#include "cost/cargo.h"
#include "plan/folding.h"

namespace toroid::cost {

struct Message {
  enum class Kind : std::uint8_t {
    Entry,
    Step,      ///< Within a run of its phase: in a pipeline, a rotation or a farm.
    Exchange,  ///< After a run of its phase.
    Exit,
  };
  Kind kind = Kind::Entry;
  int phase = 0;
  /// The counters of the sequential loops around the phase.
  std::vector<long> time;
  long step = 0;
  /// A farm's workers are taken to get its tasks in turn.
  int from = 0;
  int to = 0;
  double bytes = 0;
  /// The box around what it has of each array.
  std::map<int, plan::Box> sections;
  /// The number of such messages that it stands for.
  double weight = 1;

  /// A very long one goes in several parts, which the runtime counts.
  [[nodiscard]] double parts() const;
};

/// How many of each thing to look at. Where there are more, those taken stand for the others.
struct Sampling {
  static constexpr long kAll = std::numeric_limits<long>::max();
  long times = kAll;
  long steps = kAll;
  long ranks = kAll;
  /// Take the first times and steps, instead of some from all over.
  bool from_start = false;

  [[nodiscard]] bool takes_all() const { return times == kAll && steps == kAll && ranks == kAll; }
};

using MessageVisitor = std::function<void(const Message&)>;

/// Visits the messages of a call whose arrays are on rank 0, phase by phase. `threads` are those of
/// each rank.
void for_each_message(const plan::Folding& folding, const plan::Symbols& sizes, int threads,
                      const Sampling& sampling, const MessageVisitor& visit);

/// All messages if that takes no more than about `effort` steps, and otherwise a sample. A step is
/// roughly a microsecond.
Sampling affordable_sampling(const plan::Folding& folding, const plan::Symbols& sizes, int threads,
                             double effort);

/// Totals over all ranks, as in TOROID_STATS.
struct Traffic {
  double messages = 0;
  double bytes = 0;
  double entry_bytes = 0;
  double exit_bytes = 0;
  /// No message was left out, so the totals are the runtime's own.
  bool is_exact = true;
};

Traffic count_traffic(const plan::Folding& folding, const plan::Symbols& sizes, int threads,
                      double effort);

/// About the most array data that one rank holds, apart from Estimate::buffer_bytes.
double held_bytes(const plan::Folding& folding, const plan::Symbols& sizes);

}  // namespace toroid::cost
