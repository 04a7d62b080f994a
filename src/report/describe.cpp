#include "report/describe.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "emit/code.h"
#include "emit/loops.h"
#include "mapping/modular.h"

namespace toroid {
namespace {

std::string describe_route(const plan::Route& route) {
  const std::string start = "has pattern " + poly::to_string(route.pattern) + " and ";
  if (route.kind == plan::Route::Kind::Reduce) return start + "is summed over the layers";
  if (route.kind == plan::Route::Kind::Broadcast)
    return start + "is broadcast along " + (route.dimension() == 0 ? "columns" : "rows");
  if (poly::dot(route.move, route.move) > 1)
    return start + "moves by " + poly::to_string(poly::Matrix{route.move});
  return start + (poly::is_zero(route.move) ? "" : "moves ") + direction_of(route.move);
}

/// The lines on what a phase moves, with its carried arrays.
void describe_moves(std::vector<std::string>& lines, const Mapping& mapping, std::size_t position,
                    const std::vector<Transfers>& transfers) {
  const Scop& scop = mapping.scop;
  const std::vector<plan::Turn> turns = turns_of(mapping, mapping.phases[position]);
  const Rotation rotation = mapping.phases[position].rotation.value_or(Rotation{});
  std::vector<std::size_t> places{position};
  for (const auto& [at, carried] : llvm::enumerate(rotation.carried)) {
    lines.push_back("    " + scop.variables[scop.variables[carried.view].view_of.value_or(0)].name +
                    " " + describe_route(turns.front().routes[at]));
    places.push_back(home_of(mapping, carried.view));
  }
  if (turns.size() > 1)
    lines.push_back("    or whichever of " + std::to_string(turns.size()) +
                    " such mappings fits the layouts");
  for (const auto& [verb, kind] : {std::pair("receives on entry", &Transfers::entry),
                                   std::pair("passes down the pipeline", &Transfers::streams),
                                   std::pair("sends afterwards", &Transfers::sends),
                                   std::pair("returns on exit", &Transfers::exit)}) {
    std::vector<Elements> all;
    for (const std::size_t place : places) llvm::append_range(all, transfers[place].*kind);
    if (!all.empty())
      lines.push_back(std::string("    ") + verb + ": " + describe_arrays(scop, all));
  }
}

std::string kind_of(const Mapping& mapping, const Phase& phase) {
  switch (phase.kind) {
    case Phase::Kind::Serial: return "serial, on rank 0";
    case Phase::Kind::Parallel:
      return "communication-free partition of rank " + std::to_string(phase.parallelism);
    case Phase::Kind::Pipeline:
      return "pipeline; ranks own blocks of axis " + std::to_string(phase.folds.front().axis);
    default:
      return "modular mapping, T = " +
             poly::to_string(
                 poly::inverse(turns_of(mapping, phase).front().inverse).value_or(poly::Matrix{}));
  }
}

}  // namespace

std::string describe_lines(const Scop& scop, const Group& statements) {
  std::vector<int> lines;
  lines.reserve(statements.size());
  for (const int statement : statements) lines.push_back(scop.statements[statement].location.line);
  const auto [first, last] = std::ranges::minmax(lines);
  return first == last ? "line " + std::to_string(first)
                       : "lines " + std::to_string(first) + "-" + std::to_string(last);
}

std::string describe_arrays(const Scop& scop, const std::vector<Elements>& elements) {
  std::set<std::string> names;
  for (const Elements& some : elements) names.insert(scop.variables[some.variable].name);
  return names.empty() ? "nothing" : join({names.begin(), names.end()});
}

std::string describe_coordinates(const Statement& statement,
                                 const std::vector<isl::aff>& coordinates) {
  std::vector<std::string> parts;
  for (const isl::aff& coordinate : coordinates) {
    const isl::pw_aff function = poly::as_parameters(isl::pw_aff(coordinate), statement.counters());
    parts.push_back(print_value(function, function.domain().params()));
  }
  return "(" + join(parts) + ")";
}

std::vector<std::string> describe_strategy(const Mapping& mapping,
                                           const std::vector<Transfers>& transfers) {
  const Scop& scop = mapping.scop;
  std::vector<std::string> lines{"strategy " + mapping.strategy};
  for (std::size_t position = 0; position < mapping.phases.size(); ++position) {
    const Phase& phase = mapping.phases[position];
    std::vector<std::string> outer = scop.statements[phase.statements.front()].counters();
    outer.resize(phase.depth);
    lines.push_back("  phase " + std::to_string(position) +
                    (outer.empty() ? "" : ", for each " + join(outer)) + ": " +
                    kind_of(mapping, phase));
    for (const int statement : phase.statements) {
      const Statement& own = scop.statements[statement];
      lines.push_back("    " + own.name + ", " + describe_lines(scop, {statement}) +
                      (phase.axes() > 0
                           ? " -> " + describe_coordinates(own, phase.coordinates.at(statement))
                           : ""));
    }
    describe_moves(lines, mapping, position, transfers);
  }
  return lines;
}

}  // namespace toroid
