#pragma once

#include <array>

#include "mapping/mapping.h"
#include "mapping/steering.h"

namespace toroid {

/// The names that --strategy takes.
inline constexpr auto kStrategies = std::to_array<std::string_view>(
    {"partition", "exchange", "pipeline", "ring", "summa", "allgather", "cannon", "fox", "dns",
     "owner", "as-written", "systolic", "diagonal", "orthogonal", "rectangular", "temporal",
     "sequential"});

/// What the user asks of a region's candidates.
struct Request {
  /// The one strategy to offer; empty for all.
  std::string strategy;
  bool reassociate = false;
  /// The arrays come in layouts that are known only at run time.
  bool is_library = false;
  /// If not empty, the T of the one modular mapping to offer.
  poly::Matrix transform;
  Steering steering;
  /// Also find the candidates that only another request would offer.
  bool wants_alternatives = false;
};

/// The candidate for a Request::transform.
constexpr std::string_view kGivenMapping = "modular";

/// The candidate that runs the whole region as one block on rank 0.
constexpr std::string_view kSerialStrategy = "serial";

struct Candidates {
  /// The one that the request names or implies, as layouts imply `owner`; empty if any will do.
  std::string strategy;
  std::vector<Mapping> mappings;
  /// For the reports to compare them with.
  std::vector<Mapping> alternatives;
  /// Why each of the other strategies does not apply.
  std::map<std::string, Refusal> refusals;
  /// Even the simplest strategy ran out of solver work.
  bool ran_out = false;
};

/// Every distinct way to run the region that some strategy finds. Each strategy gets a quota of
/// solver work, and one that runs out counts as refused.
Candidates propose_mappings(const Scop& scop, const Dependences& dependences,
                            const Request& request);

/// Whether no value passes between the phases, and none of them is inside a loop.
bool is_communication_free(const Mapping& mapping);

/// Why no strategy applies, in terms of the heaviest statement.
Refusal why_serial(const Scop& scop, const Dependences& dependences, const Candidates& candidates);

/// The refusal for a stage that spent its quota.
Refusal too_complex(const Location& location);

Mapping serial_mapping(const Scop& scop, const Dependences& dependences);

/// The solver work that one stage of translation may take for one candidate.
constexpr unsigned long kStageQuota = 10'000'000;

}  // namespace toroid
