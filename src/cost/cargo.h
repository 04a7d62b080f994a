#pragma once

#include <map>

#include "plan/plan.h"

namespace toroid::cost {

/// The elements of a message, gathered from sets that may overlap. Each counts once.
class Cargo {
 public:
  /// Without `is_exact`, a set that is no box is measured from a few samples.
  Cargo(const plan::Plan& plan, bool is_exact) : plan_(&plan), is_exact_(is_exact) {}

  void add(const plan::Elements& elements, const plan::Symbols& symbols);
  void add(const Cargo& other);

  [[nodiscard]] double bytes() const;
  /// The box around the elements of each array.
  [[nodiscard]] std::map<int, plan::Box> sections() const;
  /// The boxes that an exact count has to look at.
  [[nodiscard]] double effort() const { return effort_; }

 private:
  struct Part {
    std::vector<plan::Box> boxes;
    /// Of the sets that were only sampled.
    double volume = 0;
    plan::Box hull = plan::kNoBox;
  };

  const plan::Plan* plan_;
  bool is_exact_;
  std::map<int, Part> parts_;
  double effort_ = 0;
};

}  // namespace toroid::cost
