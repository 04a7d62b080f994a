#pragma once

// The elements that pass between the caller's layouts and a folding, at the entry or the exit of a
// library routine. They are subscripts, not addresses, so a later call can use them again.

#include <set>

#include "runtime/layouts.h"
#include "runtime/workspace.h"

namespace toroid::runtime {

struct Crossing {
  /// Nothing where the owner changes from element to element.
  std::optional<int> partner;
  int array = 0;
  Selection elements;
};

/// One rank's side of them, in the order of the arrays for each partner.
struct Crossings {
  /// What it has in the caller's arrays, and the ranks that work on it.
  std::vector<Crossing> owned;
  /// What it works on, and the owners.
  std::vector<Crossing> worked;
};

/// Which crossings are meant, among those of one decision.
struct Border {
  Purpose purpose = Purpose::Entry;
  /// The arrays of which this rank's own elements need not move.
  std::set<int> in_place;

  [[nodiscard]] bool is_entry() const { return purpose == Purpose::Entry; }
  /// The owners of `cell` that `rank` gets it from or returns it to. A value comes from the nearest
  /// of its copies, and goes back to all of them.
  [[nodiscard]] std::vector<int> owners(int array, const Layout& layout, const plan::Cell& cell,
                                        int rank) const;
  friend auto operator<=>(const Border&, const Border&) = default;
};

using KnownCrossings = std::map<Border, Crossings>;

/// No rank has more than one cell, so its elements are a box.
bool is_in_blocks(const Layout& layout);

Crossings find_crossings(Workspace& workspace, const std::map<int, Field>& fields,
                         const Border& border);

/// Whether they take so little memory that a program can afford to keep them.
bool are_few(const Crossings& crossings);

}  // namespace toroid::runtime
