#pragma once

#include "runtime/crossings.h"
#include "runtime/home.h"

namespace toroid::runtime {

/// The arrays lie in the caller's layouts. A rank works in place on an array of which it has all
/// that it touches, and otherwise on a copy. Ranks outside the grid take part too.
class LayoutHome final : public Home {
 public:
  /// By argument; none for a scalar that is only read. One that is no distributed parameter is
  /// whole on every rank, and has its storage in the workspace. `known` is from earlier calls with
  /// the same sizes and layouts.
  LayoutHome(std::map<int, Field> fields, KnownCrossings& known)
      : fields_(std::move(fields)), known_(&known) {}

  void enter(Workspace& workspace) override;
  void leave(Workspace& workspace) override;

 private:
  /// The memory of the messages between this rank and each other one.
  using Messages = std::map<int, std::vector<Segment>>;

  [[nodiscard]] Messages as_owner(int rank, const Border& border, const Crossings& crossings) const;
  [[nodiscard]] Messages as_worker(const Workspace& workspace, const Border& border,
                                   const Crossings& crossings) const;
  void move(Workspace& workspace, Purpose purpose);

  std::map<int, Field> fields_;
  KnownCrossings* known_;
  std::set<int> in_place_;
};

/// Collective: copies each element of `from` to its owners in `to`.
void copy_field(Network& network, const Field& from, const Field& to);

}  // namespace toroid::runtime
