#include "mapping/candidates.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/contraction.h"
#include "analysis/graph.h"
#include "analysis/partial_sums.h"
#include "analysis/privatise.h"
#include "mapping/owner_computes.h"
#include "mapping/phases.h"
#include "mapping/pivots.h"
#include "mapping/systolic_cuts.h"

namespace toroid {
namespace {

bool has_kind(const Mapping& mapping, Phase::Kind kind) {
  return std::ranges::count(mapping.phases, kind, &Phase::kind) > 0;
}

std::string strategy_name(const Mapping& mapping, const Preferences& preferences) {
  constexpr std::array kNames{"ring", "summa", "modular"};
  if (preferences.torus) return kNames.at(static_cast<std::size_t>(preferences.torus->kind));
  if (has_kind(mapping, Phase::Kind::Pipeline)) return "pipeline";
  if (!has_kind(mapping, Phase::Kind::Parallel)) return std::string(kSerialStrategy);
  return is_communication_free(mapping) ? "partition" : "exchange";
}

bool same_phases(const Mapping& left, const Mapping& right) {
  return left.strategy == right.strategy &&
         std::ranges::equal(left.phases, right.phases, [](const Phase& first, const Phase& second) {
           return first.kind == second.kind && first.depth == second.depth &&
                  first.statements == second.statements && first.axes() == second.axes();
         });
}

/// A product that sums into a private scalar can go in steps only if the sums outlive a step. To go
/// in tiles, it needs the same of a private factor.
bool expand_scalars(Scop& scop, const Preferences& preferences) {
  bool changed = false;
  for (const int statement : all_statements(scop)) {
    if (!contains(preferences.tiled_products, statement) &&
        (!preferences.torus || rotating_loops(scop, statement, 0, *preferences.torus).empty()))
      continue;
    for (std::size_t at = 0; at < scop.statements[statement].accesses.size(); ++at) {
      const Access& access = scop.statements[statement].accesses[at];
      const Variable& variable = scop.variables[access.variable];
      if ((!access.is_write && !contains(preferences.tiled_products, statement)) ||
          variable.private_depth == 0 ||
          variable.private_depth == scop.statements[statement].depth() ||
          variable.private_depth + variable.rank() > kMaxArrayRank)
        continue;
      expand(scop, access.variable);
      changed = true;
    }
  }
  return changed;
}

bool split_serial_reductions(Mapping& mapping, const Preferences& preferences) {
  const bool reassociate = preferences.reassociate;
  std::vector<std::pair<std::string, int>> stuck;
  for (const Phase& phase : mapping.phases)
    for (const int statement : phase.statements)
      if (phase.kind == Phase::Kind::Serial ||
          (preferences.partial_arrays &&
           reduces_into_array(mapping.scop, statement, phase.depth, reassociate)))
        stuck.emplace_back(mapping.scop.statements[statement].name, phase.depth);
  bool changed = false;
  for (const auto& [statement, depth] : stuck)
    for (int level = depth; level < kMaxLoopDepth; ++level)
      if (split_reductions(mapping.scop, statement, level, reassociate)) {
        changed = true;
        break;
      }
  return changed;
}

Mapping propose(const Scop& scop, const Dependences& dependences, const Preferences& preferences) {
  Mapping mapping{"", scop, dependences, {}, preferences.reassociate};
  if (expand_scalars(mapping.scop, preferences))
    mapping.dependences = analyse_dependences(mapping.scop);
  mapping.phases = find_phases(mapping.scop, mapping.dependences, preferences);
  if (!preferences.torus && split_serial_reductions(mapping, preferences)) {
    mapping.dependences = analyse_dependences(mapping.scop);
    mapping.phases = find_phases(mapping.scop, mapping.dependences, preferences);
  }
  mapping.strategy = strategy_name(mapping, preferences);
  return mapping;
}

/// The other ways to run the products of the summa candidate, which is the last one so far.
void add_relatives(Candidates& candidates, bool reassociate) {
  const bool has_product =
      !candidates.mappings.empty() && candidates.mappings.back().strategy == "summa";
  for (const std::string strategy : {"allgather", "cannon", "fox", "dns"}) {
    if (!has_product) {
      candidates.refusals[strategy] = candidates.refusals["summa"];
      continue;
    }
    Mapping relative = candidates.mappings.back();
    relative.strategy = strategy;
    relative.is_variant = true;
    if (std::ranges::any_of(relative.phases, [&](const Phase& phase) {
          return phase.rotation && phase.rotation->turns.contains(strategy);
        })) {
      candidates.mappings.push_back(relative);
      continue;
    }
    const Phase& product = *std::ranges::find(relative.phases, Phase::Kind::Modular, &Phase::kind);
    candidates.refusals[strategy] =
        why_ordered(relative.scop.statements[product.statements.front()], reassociate)
            .value_or(Refusal{});
  }
}

bool has_few_pieces(const Mapping& mapping) {
  return std::ranges::any_of(mapping.phases, [](const Phase& phase) { return phase.is_narrow; });
}

bool has_column_sums(const Mapping& mapping) {
  return std::ranges::any_of(mapping.phases, [&](const Phase& phase) {
    return std::ranges::any_of(phase.statements, [&](int statement) {
      return phase.kind == Phase::Kind::Parallel &&
             reduces_into_array(mapping.scop, statement, phase.depth, mapping.reassociates);
    });
  });
}

/// The products that the mapping cuts along only one of their three loops, as it does a triangular
/// solve, or along two because a private factor ties each row together, as in Gaussian elimination.
/// Blocks of such shapes cannot be register tiles.
Group thin_products(const Mapping& mapping) {
  Group products;
  for (const Phase& phase : mapping.phases) {
    const bool is_pipeline = phase.kind == Phase::Kind::Pipeline;
    if (is_pipeline ? phase.axes() != 2 : phase.kind != Phase::Kind::Parallel || phase.axes() != 1)
      continue;
    const int lead = heavy_statements(mapping.scop, phase.statements, phase.depth).front();
    const Statement& own = mapping.scop.statements[lead];
    const bool has_private = std::ranges::any_of(own.accesses, [&](const Access& access) {
      return is_block_private(mapping.scop.variables[access.variable], phase);
    });
    const std::optional<Contraction> product = find_contraction(mapping.scop, own, phase.depth);
    // Its rows or its columns feed each other.
    const auto feeds = [&](int level) {
      const Group loop = in_same_loop(mapping.scop, phase.statements, lead, level);
      return !is_parallel(edges_within(mapping.dependences.edges, loop, level), level);
    };
    if (product && own.depth() == phase.depth + 3 &&
        (is_pipeline ? has_private : feeds(product->rows) || feeds(product->columns)))
      products = united(products, {lead});
  }
  return products;
}

/// The region with its eliminations in quadrants, if each of those then has tiles along all three
/// loops.
std::optional<Mapping> propose_quadrants(const Scop& scop, Preferences preferences) {
  const std::optional<Quadrants> split = split_into_quadrants(scop);
  if (!split) return {};
  preferences.tiled_products = split->updates;
  Mapping mapping = propose(split->scop, analyse_dependences(split->scop), preferences);
  const auto is_tiled = [&](int update) {
    const int statement = statement_named(mapping.scop, split->scop.statements[update].name);
    return mapping.phases[phase_of(mapping, statement)].axes() == kMaxPipelineAxes;
  };
  return std::ranges::all_of(split->updates, is_tiled) ? std::optional(mapping) : std::nullopt;
}

/// Runs `search` with a quota of its own, and records why it fails.
void try_strategy(Candidates& candidates, const Scop& scop, const std::string& strategy,
                  const std::function<void()>& search) {
  poly::set_quota(scop.context.ctx(), kStageQuota);
  try {
    search();
  } catch (const Refusal& refusal) {
    candidates.refusals[strategy] = refusal;
  } catch (const isl::exception&) {
    if (!poly::is_over_quota(scop.context.ctx())) throw;
    candidates.ran_out = candidates.ran_out || strategy == "partition";
    candidates.refusals[strategy] = too_complex(scop.location);
  }
}

/// The strategies that toroid chooses from by itself.
void add_found(Candidates& candidates, const Scop& scop, const Dependences& dependences,
               const Request& request) {
  const auto completed = [&](Preferences preferences) {
    preferences.reassociate = request.reassociate;
    // In a library routine, each nest may follow the layout of an array of its own.
    preferences.fuses = !request.is_library;
    return preferences;
  };
  const auto offer = [&](Mapping mapping) {
    mapping.follows_layouts = request.is_library;
    if (mapping.strategy != kSerialStrategy &&
        std::ranges::none_of(candidates.mappings,
                             [&](const Mapping& known) { return same_phases(known, mapping); }))
      candidates.mappings.push_back(std::move(mapping));
  };
  const auto attempt = [&](const std::string& strategy, const Preferences& preferences) {
    try_strategy(candidates, scop, strategy,
                 [&] { offer(propose(scop, dependences, completed(preferences))); });
  };

  if (!request.transform.empty()) {
    attempt(std::string(kGivenMapping),
            {.torus = Torus{Torus::Kind::Given, false, request.transform}});
    return;
  }
  attempt("partition", {});
  if (candidates.ran_out) return;
  if (!candidates.mappings.empty() && has_few_pieces(candidates.mappings.front()))
    attempt("exchange", {.wide = true});
  if (candidates.mappings.empty() || candidates.mappings.back().strategy != "partition")
    attempt("pipeline", {.pipelines = true, .wide = candidates.mappings.size() > 1});
  Group products;
  for (const Mapping& mapping : candidates.mappings)
    products = united(products, thin_products(mapping));
  if (!products.empty()) attempt("pipeline", {.tiled_products = products});
  try_strategy(candidates, scop, "pipeline", [&] {
    if (const std::optional<Mapping> tiled = propose_quadrants(scop, completed({}))) offer(*tiled);
  });
  if (!candidates.mappings.empty() && has_column_sums(candidates.mappings.front()))
    attempt("exchange", {.wide = true, .partial_arrays = true});
  attempt("ring", {.torus = Torus{Torus::Kind::Ring}});
  attempt("summa", {.torus = Torus{Torus::Kind::Grid, request.is_library}});
  add_relatives(candidates, request.reassociate);

  const auto explain = [&](const std::string& strategy, const std::string& reason) {
    if (std::ranges::count(candidates.mappings, strategy, &Mapping::strategy) == 0)
      candidates.refusals.try_emplace(strategy,
                                      Refusal{scop.location, reason, "choose another strategy"});
  };
  explain("partition",
          "dependences join the instances of a statement, whichever affine map splits them");
  explain("exchange", "the region does not fall into parallel phases with transfers between them");
  explain("pipeline", "the region has no band of loops that needs a pipeline and allows one");
}

bool is_cut(std::string_view strategy) { return llvm::is_contained(kCutNames, strategy); }

bool uses_layouts(std::string_view strategy) {
  return strategy == kOwnerStrategy || strategy == kAsWrittenStrategy;
}

bool has_layouts(const Scop& scop, const Steering& steering) {
  return std::ranges::any_of(steering.layouts, [&](const ArrayLayout& layout) {
    return std::ranges::any_of(
        scop.variables, [&](const Variable& array) { return is_called(array, layout.array); });
  });
}

std::string implied_strategy(const Scop& scop, const Request& request) {
  const Steering& steering = request.steering;
  if (!request.transform.empty()) return std::string(kGivenMapping);
  if (!request.strategy.empty()) return request.strategy;
  if (has_layouts(scop, steering)) return std::string(kOwnerStrategy);
  return std::string(steering.projection.empty() && steering.fold == Spread{} ? ""
                                                                              : kSystolicStrategy);
}

/// The strategies that run only on request, as far as `is_wanted`.
void add_steered(Candidates& candidates, const Scop& scop, const Dependences& dependences,
                 const Request& request, const std::function<bool(std::string_view)>& is_wanted) {
  const auto attempt = [&](std::string_view strategy, const std::function<Mapping()>& build) {
    if (!is_wanted(strategy)) return;
    try_strategy(candidates, scop, std::string(strategy), [&] {
      candidates.mappings.emplace_back(build()).reassociates = request.reassociate;
    });
  };
  for (const std::string_view strategy : {kOwnerStrategy, kAsWrittenStrategy})
    attempt(strategy, [&] {
      if (!has_layouts(scop, request.steering))
        throw Refusal{scop.location, "no array of the region has a layout",
                      "give one, as in '#pragma toroid layout(A: block, whole)'"};
      return follow_layouts(scop, dependences, request.steering.layouts,
                            strategy == kOwnerStrategy);
    });
  for (const ArrayCut cut : {ArrayCut::Orthogonal, ArrayCut::Rectangular, ArrayCut::Diagonal,
                             ArrayCut::Temporal, ArrayCut::Sequential})
    attempt(name_of(cut), [&] {
      if (cut == ArrayCut::Temporal && request.is_library)
        throw Refusal{
            scop.location,
            "a farm needs the arrays whole on rank 0, and with --library no rank has them",
            "choose another strategy"};
      return cut_array(scop, dependences, cut, request.steering);
    });
}

}  // namespace

bool is_communication_free(const Mapping& mapping) {
  return std::ranges::all_of(mapping.phases, [&](const Phase& phase) {
    return phase.depth == 0 &&
           std::ranges::none_of(mapping.dependences.edges, [&](const Edge& edge) {
             return contains(phase.statements, edge.from) != contains(phase.statements, edge.to);
           });
  });
}

Refusal why_serial(const Scop& scop, const Dependences& dependences, const Candidates& candidates) {
  if (candidates.ran_out) return candidates.refusals.at("partition");
  poly::set_quota(scop.context.ctx(), kStageQuota);
  if (std::ranges::all_of(scop.statements, &std::vector<Loop>::empty, &Statement::loops))
    return {scop.location, "it has no loop with affine bounds",
            "mark loops whose bounds are sums of sizes and outer counters"};
  if (const std::optional<Refusal> indexed = find_indexed_write(scop)) return *indexed;
  const Statement& statement =
      scop.statements[heavy_statements(scop, all_statements(scop), 0).front()];
  std::string through;
  for (const isl::map& values : poly::members(dependences.values))
    if (poly::name_of(values.range().unwrap().domain()) == statement.name)
      through = " through '" + poly::name_of(values.range().unwrap().range()) + "'";
  return {statement.location, "each iteration depends on earlier ones" + through,
          "if this is a floating-point sum whose order does not matter, use --reassociate"};
}

Refusal too_complex(const Location& location) {
  return {location, "the solver reached its limit of work", "split the region", true};
}

Mapping serial_mapping(const Scop& scop, const Dependences& dependences) {
  return {std::string(kSerialStrategy),
          scop,
          dependences,
          {Phase{Phase::Kind::Serial, all_statements(scop)}}};
}

Candidates propose_mappings(const Scop& scop, const Dependences& dependences,
                            const Request& request) {
  const std::string strategy = implied_strategy(scop, request);
  Candidates candidates{strategy};
  if (scop.statements.empty()) return candidates;
  if (has_layouts(scop, request.steering) && !uses_layouts(strategy)) {
    candidates.refusals[strategy] = {scop.location,
                                     "it would not follow the layouts that the region has",
                                     "leave out either it or the layouts"};
    return candidates;
  }
  const auto is_offered = [&](std::string_view name) {
    if (strategy == kSystolicStrategy) return is_cut(name);
    return strategy.empty() ? !is_cut(name) && !uses_layouts(name) : name == strategy;
  };
  const bool is_steered =
      is_cut(strategy) || uses_layouts(strategy) || strategy == kSystolicStrategy;
  if (request.wants_alternatives || !is_steered) add_found(candidates, scop, dependences, request);
  add_steered(candidates, scop, dependences, request, [&](std::string_view name) {
    return request.wants_alternatives || is_offered(name);
  });

  // The two cuts that leave the array whole would also run a region that has none.
  if (const auto refusal = candidates.refusals.find(std::string(name_of(ArrayCut::Orthogonal)));
      strategy == kSystolicStrategy && refusal != candidates.refusals.end()) {
    candidates.refusals[strategy] = refusal->second;
    candidates.mappings.clear();
  }
  const std::vector<Mapping>* last = nullptr;
  for (Mapping& mapping : std::exchange(candidates.mappings, {})) {
    std::vector<Mapping>& list =
        is_offered(mapping.strategy) ? candidates.mappings : candidates.alternatives;
    mapping.is_variant = mapping.is_variant && last == &list;
    list.push_back(std::move(mapping));
    last = &list;
  }
  if (!request.wants_alternatives) candidates.alternatives.clear();
  // Only toroid's own search can have made the region too hard for all strategies.
  candidates.ran_out = candidates.ran_out && !is_steered;
  return candidates;
}

}  // namespace toroid
