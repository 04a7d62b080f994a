#pragma once

#include <cfenv>

#include "plan/folding.h"
#include "runtime/messages.h"
#include "runtime/network.h"
#include "runtime/selection.h"

namespace toroid::runtime {

/// One call of a region, as every rank of its grid sees it.
struct Call {
  const toroid_region* region = nullptr;
  int plan_index = 0;
  const plan::Folding* folding = nullptr;
  int threads = 1;
  /// The grid has its first ranks. Null for a call that involves no other rank.
  Network* network = nullptr;
  /// The caller's, for a call that involves other ranks.
  std::fenv_t environment{};
  bool is_timed = false;
  /// It writes much memory that has not been touched yet.
  bool has_new_pages = false;
};

/// What one rank has during a call.
struct Workspace {
  Workspace(const Call& own_call, const plan::Symbols& sizes, std::vector<Storage>& arrays);

  [[nodiscard]] const plan::Folding& folding() const { return *call->folding; }
  [[nodiscard]] const plan::Plan& plan() const { return folding().plan(); }
  [[nodiscard]] const plan::Phase& phase(int position) const { return plan().phases[position]; }
  [[nodiscard]] bool is_alone() const { return folding().grid().size() == 1; }

  const Call* call;
  int rank;
  plan::Symbols symbols;
  /// For each array of the plan.
  std::vector<Storage>* storage;
  Counters counters;
  Courier courier;
};

/// One of a phase's lists of elements.
using Kind = std::vector<plan::Elements> plan::Phase::*;

/// Visits each set of `kind`, with the symbols at each block that `rank` has of its phase. Of
/// several ranks that compute the same block, only the first has its `exit` sets.
void for_each_set(Workspace& workspace, Kind kind, int rank,
                  const std::function<void(const plan::Elements&)>& visit);

/// The box around all that this rank touches of `array`.
plan::Box footprint(Workspace& workspace, int array);

/// Gives `array` storage for its footprint. Where that is far from a box, as with a periodic halo
/// or cyclic blocks, only the pages that it touches cost memory.
void allocate_footprint(Workspace& workspace, int array);

/// The elements of several arrays that go into one message.
class Parcel {
 public:
  explicit Parcel(const Workspace& workspace) : workspace_(&workspace) {}

  /// At the workspace's symbols.
  void add(const plan::Elements& elements);
  void remove(const Parcel& other);
  /// In this rank's storage.
  [[nodiscard]] std::vector<Segment> segments() const;

 private:
  const Workspace* workspace_;
  std::map<int, Selection> selections_;
};

}  // namespace toroid::runtime
