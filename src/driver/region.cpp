#include "driver/region.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <numeric>

#include "analysis/eager_updates.h"
#include "analysis/privatise.h"
#include "emit/arrays.h"
#include "emit/call_site.h"
#include "emit/code.h"
#include "emit/kernels.h"
#include "emit/plan_text.h"
#include "emit/programs.h"
#include "emit/routines.h"
#include "mapping/candidates.h"
#include "mapping/chains.h"
#include "report/describe.h"

namespace toroid {
namespace {

constexpr std::chrono::seconds kRegionTime{20};
/// Of that time, what further candidates must leave for finishing with the earlier ones.
constexpr std::chrono::seconds kFinishingTime{3};
/// For the attempt that includes the candidates which only the reports want.
constexpr std::chrono::seconds kSurveyTime{8};

/// All that the candidates of a region add up to.
struct Output {
  Definitions definitions{std::string(1, kRegionName)};
  PlanText plan;
  std::vector<std::string> kernels;
  std::vector<std::string> programs;
  /// For the reports, which can do without code.
  std::vector<Planned> planned;
  bool needs_code = true;
  /// Of the last candidate that was no variant: its number and its transfers.
  std::size_t base = 0;
  std::vector<Transfers> transfers;
};

void add_phases(Output& output, const Mapping& mapping, const std::vector<int>& stored) {
  const isl::ctx context = mapping.scop.context.ctx();
  const bool is_serial = mapping.strategy == kSerialStrategy;
  output.base = output.planned.size();
  // The serial plan never has other ranks to send to.
  output.transfers = is_serial ? holdings(mapping) : plan_transfers(mapping);
  for (const auto& [phase, moved] : llvm::zip(mapping.phases, output.transfers)) {
    poly::set_quota(context, kStageQuota);
    const Kernel kernel = schedule_kernel(mapping, phase, !is_serial);
    const std::string name =
        output.needs_code ? define_kernel(output.definitions, mapping.scop, phase, kernel, stored)
                          : "";
    if (!llvm::is_contained(output.kernels, name)) output.kernels.push_back(name);
    llvm::append_range(
        output.plan,
        describe_phase(mapping, phase, kernel,
                       llvm::find(output.kernels, name) - output.kernels.begin(), moved));
  }
  llvm::append_range(output.plan, describe_homes(mapping, output.transfers));
}

Output with_candidate(Output output, const Mapping& mapping, const std::vector<int>& arguments) {
  poly::set_quota(mapping.scop.context.ctx(), kStageQuota);
  const std::vector<int> stored = stored_variables(mapping, arguments);
  if (mapping.is_variant && !output.transfers.empty()) {
    output.plan.push_back("plan " + mapping.strategy + " like=" + std::to_string(output.base));
  } else {
    llvm::append_range(output.plan, describe_mapping(mapping, stored, arguments.size()));
    add_phases(output, mapping, stored);
  }
  llvm::append_range(output.plan, describe_turns(mapping));
  if (output.needs_code)
    output.programs.push_back(
        define_program(output.definitions, mapping, output.transfers, stored));
  output.planned.push_back({&mapping, describe_strategy(mapping, output.transfers)});
  return output;
}

/// Where Cannon's algorithm is on offer, so is the same with the chains of products bracketed anew.
void add_rebracketed(Candidates& candidates, const Scop& scop, bool reassociate) {
  poly::set_quota(scop.context.ctx(), kStageQuota);
  if (std::ranges::count(candidates.mappings, "cannon", &Mapping::strategy) == 0) return;
  if (const std::optional<Scop> other = rebracket(scop, reassociate))
    llvm::append_range(candidates.mappings, propose_mappings(*other, analyse_dependences(*other),
                                                             {"cannon", reassociate, true})
                                                .mappings);
}

/// Adds those of `mappings` that are within the solver's quota, and says of the others why not.
/// All but the first leave `spared` of the region's time.
void add_candidates(Output& output, const std::vector<Mapping>& mappings,
                    const std::vector<int>& arguments, std::map<std::string, Refusal>& refusals,
                    std::chrono::seconds spared = {}) {
  for (const Mapping& mapping : mappings) try {
      const poly::Reserve reserve(output.planned.empty() ? std::chrono::seconds{} : spared);
      output = with_candidate(output, mapping, arguments);
    } catch (const isl::exception&) {
      if (!poly::is_over_quota(mapping.scop.context.ctx())) throw;
      refusals[mapping.strategy] = too_complex(mapping.scop.location);
      output.transfers.clear();
    }
}

/// A call costs a few hundred nanoseconds, which a single loop inside other code may never earn
/// back.
bool has_heavy_nest(const Scop& scop) {
  constexpr double kInstances = 1e4;
  return std::ranges::any_of(scop.statements, [](const Statement& statement) {
    return std::reduce(statement.typical_extents.begin(), statement.typical_extents.end(), 1.0,
                       std::multiplies{}) >= kInstances;
  });
}

/// Small calls need a plan without steps, repeated phases or temporaries.
bool needs_serial_plan(const Mapping& first, const Scop& scop) {
  return first.phases.size() > 2 || first.scop.variables.size() > scop.variables.size() ||
         std::ranges::any_of(first.phases, [](const Phase& phase) {
           return phase.depth > 0 || phase.stepped || phase.rotation;
         });
}

std::string region_definition(const Output& output, const Location& location) {
  std::string file;
  llvm::raw_string_ostream(file) << llvm::json::Value(llvm::json::fixUTF8(location.file));
  const std::string name(1, kRegionName);
  std::string text = "static const char *const " + name + "_plan[] = {\n";
  for (const std::string& line : output.plan) text += "  " + string_literal(line) + ",\n";
  text += "  0\n};\nstatic toroid_kernel *const " + name + "_kernels[] = {" + join(output.kernels) +
          "};\n";
  text +=
      "static toroid_program *const " + name + "_programs[] = {" + join(output.programs) + "};\n";
  const std::string identifier =
      std::to_string(llvm::xxh3_64bits(output.definitions.text() + text)) + "UL";
  return text + "static toroid_region " + name + " = {" +
         join({std::to_string(plan::kInterface), identifier, string_literal(file),
               std::to_string(location.line), name + "_plan", name + "_kernels", name + "_programs",
               "0"}) +
         "};\n";
}

Translation translate_in(isl::ctx context, const Program& program, const Options& options,
                         bool only_if_heavy, Signature* routine, bool with_alternatives) {
  poly::set_quota(context, kStageQuota);
  Scop scop = build_scop(context, program);
  if (only_if_heavy && !has_heavy_nest(scop))
    throw Refusal{scop.location, "it has too little work to repay a call",
                  "mark it with '#pragma scop'"};
  make_updates_eager(scop);
  const PlanText distributed =
      routine != nullptr ? distribute_parameters(scop, *routine) : PlanText{};
  poly::set_quota(context, kStageQuota);
  const Dataflows flows = privatise(scop);
  poly::set_quota(context, kStageQuota);
  const Dependences dependences = analyse_dependences(scop, flows);
  const std::vector<int> arguments = argument_variables(scop);
  Output output{.plan = describe_region(scop, arguments), .needs_code = options.needs_code};
  if (routine != nullptr) {
    llvm::append_range(output.plan, distributed);
    llvm::append_range(output.plan, describe_symmetries(scop, find_symmetries(scop, dependences)));
  }

  Candidates candidates =
      propose_mappings(scop, dependences,
                       {options.strategy, options.reassociate, routine != nullptr,
                        options.transform, options.steering, with_alternatives});
  if (candidates.mappings.empty() && candidates.refusals.contains(candidates.strategy) &&
      !candidates.ran_out)
    throw IllegalStrategy{candidates.strategy, candidates.refusals.at(candidates.strategy)};
  if (candidates.mappings.empty()) throw why_serial(scop, dependences, candidates);
  if (routine != nullptr) add_rebracketed(candidates, scop, options.reassociate);
  // A survey that runs out starts again without the alternatives, and must lose no candidate.
  add_candidates(output, candidates.mappings, arguments, candidates.refusals,
                 with_alternatives ? std::chrono::seconds{} : kFinishingTime);
  if (output.planned.empty()) throw too_complex(scop.location);
  const Mapping serial = serial_mapping(scop, dependences);
  if (routine == nullptr && needs_serial_plan(candidates.mappings.front(), scop))
    output = with_candidate(output, serial, arguments);

  poly::set_quota(context, kStageQuota);
  const std::string name(1, kRegionName);
  std::string call =
      routine == nullptr
          ? call_site(scop, arguments, program.layout_checks, name)
          : call_site(scop, arguments, without_parameters(program.layout_checks, *routine), name,
                      std::string(kCollectiveRunner));
  Translation translation{output.definitions.text() + region_definition(output, scop.location),
                          std::move(call)};
  if (!options.wants_reports()) return translation;
  if (!with_alternatives) candidates.refusals["the others"] = too_complex(scop.location);
  const std::size_t offered = output.planned.size();
  output.needs_code = false;
  add_candidates(output, candidates.alternatives, arguments, candidates.refusals);
  translation.report = report_region(
      {&scop, &dependences, options.steering, output.planned, offered, candidates.refusals,
       plan::parse_region(std::vector<std::string_view>(output.plan.begin(), output.plan.end()))},
      options.explain, options.questions);
  return translation;
}

Translation translate_within_limits(const Program& program, const Options& options,
                                    bool only_if_heavy, Signature* routine,
                                    bool with_alternatives) {
  const poly::Context context;
  const poly::Deadline deadline(with_alternatives ? kSurveyTime : kRegionTime);
  try {
    return translate_in(context.get(), program, options, only_if_heavy, routine, with_alternatives);
  } catch (const std::exception& problem) {
    if (poly::is_over_quota(context.get())) throw too_complex(program.location);
    throw Refusal{program.location, std::string("the analysis failed (") + problem.what() + ")",
                  "simplify or split the region"};
  }
}

}  // namespace

Translation translate_region(const Program& program, const Options& options, bool only_if_heavy,
                             Signature* routine) {
  // The candidates that only the reports want must not cost the region its translation.
  if (options.wants_reports()) {
    const Signature untouched = routine != nullptr ? *routine : Signature{};
    try {
      return translate_within_limits(program, options, only_if_heavy, routine, true);
    } catch (const Refusal& refusal) {
      if (!refusal.is_past_limit) throw;
      if (routine != nullptr) *routine = untouched;
    }
  }
  return translate_within_limits(program, options, only_if_heavy, routine, false);
}

}  // namespace toroid
