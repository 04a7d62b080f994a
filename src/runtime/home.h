#pragma once

#include "runtime/workspace.h"

namespace toroid::runtime {

/// Where a region's arguments lie before and after a call. Every rank of the grid calls both
/// functions.
class Home {
 public:
  Home() = default;
  Home(const Home&) = delete;
  Home& operator=(const Home&) = delete;
  virtual ~Home() = default;

  /// Gives each argument storage that covers this rank's footprint, with the values of its `entry`
  /// sets. Scalars that the region only reads are there already.
  virtual void enter(Workspace& workspace) = 0;

  /// Takes the values of the `exit` sets.
  virtual void leave(Workspace& workspace) = 0;

  /// Whether it needs the storage of `array` after the call, even if nothing writes it.
  [[nodiscard]] virtual bool keeps(int /*array*/) const { return false; }
};

/// All arrays are whole on rank 0, whose storage shows them in place. Those that a subclass `keeps`
/// are left to it.
class RootHome : public Home {
 public:
  void enter(Workspace& workspace) override;
  void leave(Workspace& workspace) override;
};

}  // namespace toroid::runtime
