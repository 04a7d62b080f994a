#pragma once

#include <set>

#include "runtime/home.h"
#include "runtime/layouts.h"

namespace toroid::runtime {

/// The arrays lie in the caller's layouts. A rank works in place on an array of which it has all
/// that it touches, and otherwise on a copy. Ranks outside the grid take part too.
class LayoutHome final : public Home {
 public:
  /// By argument; none for a scalar that is only read. One that is no distributed parameter is
  /// whole on every rank, and has its storage in the workspace.
  explicit LayoutHome(std::map<int, Field> fields) : fields_(std::move(fields)) {}

  void enter(Workspace& workspace) override;
  void leave(Workspace& workspace) override;

 private:
  /// The memory of the messages between this rank and each other one.
  using Messages = std::map<int, std::vector<Segment>>;

  std::vector<int> workers_near(Workspace& workspace, Kind kind);
  Messages as_owner(Workspace& workspace, Kind kind);
  Messages as_worker(Workspace& workspace, Kind kind);
  void move(Workspace& workspace, Purpose purpose);

  std::map<int, Field> fields_;
  std::set<int> in_place_;
};

/// Collective: copies each element of `from` to its owners in `to`.
void copy_field(Network& network, const Field& from, const Field& to);

}  // namespace toroid::runtime
