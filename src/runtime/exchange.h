#pragma once

#include "runtime/workspace.h"

namespace toroid::runtime {

struct Message {
  int partner = 0;
  bool is_send = false;
  std::vector<Segment> segments;
};

/// A box around elements of an array.
struct Section {
  int array = 0;
  plan::Box box;
  friend bool operator==(const Section&, const Section&) = default;
};

/// This rank's part in moving the values of one run of a phase.
struct Exchange {
  /// Ranks that all read the same values from each other, and the values of each. Often empty.
  std::vector<int> line;
  std::vector<std::vector<Segment>> shared;
  /// The rest, with one message for each partner and direction.
  std::vector<Message> messages;
  /// Covers those messages.
  std::vector<Section> sections;
};

/// For the `sends` of `phase`, at the workspace's time.
Exchange plan_exchange(Workspace& workspace, int phase);

/// The conditions on time that decide which elements the phase moves: two times that meet the same
/// ones move the same. Nothing if the elements change all the time, or the phase runs only once.
using TimeConditions = std::optional<std::vector<const plan::Constraint*>>;
TimeConditions time_conditions(const plan::Phase& phase);

}  // namespace toroid::runtime
