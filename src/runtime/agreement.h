#pragma once

// The arguments of a collective call must be right on every rank, and the same on all.

#include <optional>
#include <string>

#include "runtime/network.h"

namespace toroid::runtime {

/// Something that all ranks must have been given alike.
struct Claim {
  /// "the layout of 'A'"
  std::string subject;
  std::vector<long> numbers;
};

std::size_t hash_of(const std::vector<Claim>& claims);

/// Collective. Returns the same on every rank: the `problem` of the first rank that has one, or the
/// first claim on which they differ. The first claim must fix how many there are.
std::optional<std::string> find_disagreement(const Network& network,
                                             const std::optional<std::string>& problem,
                                             const std::vector<Claim>& claims);

}  // namespace toroid::runtime
