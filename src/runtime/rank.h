#pragma once

#include <set>

#include "runtime/carrier.h"
#include "runtime/environment.h"
#include "runtime/exchanger.h"
#include "runtime/pipeline.h"

namespace toroid::runtime {

/// One rank in a call, which the SPMD program drives through toroid/runtime.h.
class Rank {
 public:
  /// `storage` has the arguments as `home` needs them.
  Rank(const Call& call, Home& home, const plan::Symbols& sizes, std::vector<Storage>& storage)
      : workspace_(call, sizes, storage), home_(&home), exchanger_(workspace_) {}

  /// Entry, the SPMD program, and exit.
  void run();

  void set_time(int level, long counter) {
    workspace_.symbols[plan::Symbols::kTime + level] = counter;
  }
  void compute(int phase);
  void exchange(int phase);
  long begin_steps(int phase);
  void begin_step(long step);
  void end_step();

  /// Of the modular phase under way. Null for a rank on its own, which has each array whole.
  Carrier* carrier() { return carrier_ ? &*carrier_ : nullptr; }

  [[nodiscard]] const Counters& counters() const { return workspace_.counters; }
  /// Of a call that involves other ranks. Otherwise the thread keeps its own.
  [[nodiscard]] const Traces& traces() const { return traces_; }

 private:
  /// The last answer for a phase, since it tends to come up again.
  struct Interior {
    std::vector<Section> sections;
    plan::Box block = plan::kNoBox;
    plan::Box interior = plan::kNoBox;
    std::vector<plan::Box> rim;
  };

  /// This rank's part of a phase without steps.
  struct Share {
    std::vector<plan::Box> blocks;
    /// What has instances of each block, and whether that is the same at all times.
    std::vector<plan::Box> busy_parts;
    bool is_steady = false;
    Interior interior;
  };

  /// At the current time.
  Share& share_of(int phase);

  void show_storage();
  void compute_block(int phase, const plan::Box& block);
  void compute_around_exchange(int phase, const plan::Box& block, Interior& known);

  Workspace workspace_;
  Home* home_;
  std::vector<toroid_view> views_;
  Traces traces_;
  Exchanger exchanger_;
  std::map<int, Share> shares_;
  /// Kept only in a call with new pages.
  std::set<int> begun_phases_;

  /// Of the pipeline or rotation under way.
  std::optional<Pipeline> pipeline_;
  std::optional<Carrier> carrier_;
  plan::Box step_box_;
};

}  // namespace toroid::runtime

/// The C interface's name for it.
struct toroid_rank : toroid::runtime::Rank {
  using Rank::Rank;
};
