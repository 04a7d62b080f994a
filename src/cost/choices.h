#pragma once

#include "cost/model.h"

namespace toroid::cost {

enum class Policy : std::uint8_t {
  Auto,
  Always,  ///< All ranks, and not the serial plan if there is another.
  Never,   ///< Rank 0 alone.
};

/// What the user fixes at run time.
struct Wishes {
  /// A plan with fewer axes to fold gets a grid of as many ranks, with the last sides merged.
  std::optional<plan::Grid> grid;
  /// As in plan::Shape, for the plans without a modular phase.
  std::optional<long> cyclic;
  std::optional<long> memory_bytes;
};

struct Choice {
  int plan = 0;
  plan::Shape shape;
  Estimate estimate;
};

/// Prices one plan in one shape, and may refine the folding first.
using Pricer = std::function<Estimate(plan::Folding&, const Machine&)>;

/// Each plan with its best shape, the fastest first. Never empty. The default `price` is
/// `estimate`.
std::vector<Choice> rank_choices(const plan::Region& region, const plan::Symbols& sizes,
                                 Machine machine, Policy policy, const Wishes& wishes = {},
                                 const Pricer& price = {});

}  // namespace toroid::cost
