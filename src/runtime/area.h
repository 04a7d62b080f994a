#pragma once

#include <deque>
#include <set>

#include "runtime/errand.h"
#include "runtime/region.h"

namespace toroid::runtime {

/// Rank 0's record of one stretch of its memory that the other ranks mirror.
class Area {
 public:
  /// What decides a call's Usage. Holding the preparation keeps its address from being used again.
  struct Signature {
    std::shared_ptr<const Preparation> preparation;
    std::vector<std::intptr_t> layout;

    friend bool operator==(const Signature&, const Signature&) = default;
  };

  /// It has room to grow beyond `used`.
  Area(Interval used, int ranks);

  [[nodiscard]] Interval used() const { return used_; }
  [[nodiscard]] long mirror() const { return mirror_; }
  [[nodiscard]] bool is_away() const { return !custody_->away.empty(); }

  /// Returns false, having changed nothing, if there is no room.
  bool grow(Interval range);

  /// The chore before a call. A solver's calls soon repeat, and `usage` is then not needed.
  Chore hand_out(const Signature& signature, const std::function<Usage()>& usage);

  /// The chore before the program's own access; nothing if no bytes must move.
  std::optional<Chore> take_back(Interval range, bool writes);

  /// The last chore. Nothing if the other ranks have never heard of the area.
  std::optional<Chore> give_up(bool brings_home);

  /// The addresses through which regions have reached it. Null stands for a table of rows.
  std::set<const volatile void*> bases;
  /// The last region that used it, whose statistics count the way home.
  RegionState* user = nullptr;

 private:
  using State = std::shared_ptr<const Custody>;
  struct Transition {
    Signature signature;
    State before;
    State after;
    Chore chore;
  };

  void become(Custody custody);
  [[nodiscard]] Chore chore_with(std::vector<Move> moves) const;

  long mirror_;
  Interval used_;
  Interval extent_;
  /// States that are equal are the same object, as far as `recent_` goes.
  State custody_;
  std::deque<Transition> recent_;
};

}  // namespace toroid::runtime
