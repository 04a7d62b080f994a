#pragma once

#include <map>

#include "plan/plan.h"

namespace toroid::cost {

/// Along each axis, how many of a rank's blocks one block of a sample stands for.
using Thinning = std::array<double, 3>;
inline constexpr Thinning kNoThinning{1, 1, 1};

inline double product_of(const Thinning& thinning) {
  return thinning[0] * thinning[1] * thinning[2];
}

/// The elements of a message, gathered from sets that may overlap. Each counts once.
class Cargo {
 public:
  /// Without `is_exact`, a set that is no box is measured from a few samples.
  Cargo(const plan::Plan& plan, bool is_exact) : plan_(&plan), is_exact_(is_exact) {}

  /// The blocks in `symbols` may be from samples. The set then counts more often, along each axis
  /// with which it changes.
  void add(const plan::Elements& elements, const plan::Symbols& symbols,
           const Thinning& from = kNoThinning, const Thinning& to = kNoThinning);
  void add(const Cargo& other);

  [[nodiscard]] double bytes() const;
  /// The box around the elements of each array.
  [[nodiscard]] std::map<int, plan::Box> sections() const;
  /// The boxes that an exact count has to look at.
  [[nodiscard]] double effort() const { return effort_; }
  /// About the number that the runtime goes through for the sets that are no boxes. A chessboard's
  /// squares are one each.
  [[nodiscard]] double fragments() const { return fragments_; }

 private:
  struct Part {
    std::vector<plan::Box> boxes;
    /// Of the sets that were only sampled.
    double volume = 0;
    plan::Box hull = plan::kNoBox;
    /// Around what all blocks would give, where they are thinned.
    plan::Box limit = plan::kNoBox;
  };

  const plan::Plan* plan_;
  bool is_exact_;
  /// By array, and by how often they count.
  std::map<std::pair<int, double>, Part> parts_;
  double effort_ = 0;
  double fragments_ = 0;
};

}  // namespace toroid::cost
