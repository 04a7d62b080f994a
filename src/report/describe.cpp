#include "report/describe.h"

#include <algorithm>

#include "emit/code.h"
#include "emit/loops.h"

namespace toroid {
namespace {

std::string kind_of(const Phase& phase) {
  switch (phase.kind) {
    case Phase::Kind::Serial: return "serial, on rank 0";
    case Phase::Kind::Parallel:
      return "communication-free partition of rank " + std::to_string(phase.parallelism);
    case Phase::Kind::Pipeline:
      return "pipeline; ranks own blocks of axis " + std::to_string(phase.folded.front());
    default:
      return "modular mapping, T = " +
             poly::to_string(phase.rotation.value_or(Rotation{}).transform);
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
                    (outer.empty() ? "" : ", for each " + join(outer)) + ": " + kind_of(phase));
    for (const int statement : phase.statements) {
      const Statement& own = scop.statements[statement];
      lines.push_back("    " + own.name + ", " + describe_lines(scop, {statement}) +
                      (phase.axes() > 0
                           ? " -> " + describe_coordinates(own, phase.coordinates.at(statement))
                           : ""));
    }
    for (const Carried& carried : phase.rotation.value_or(Rotation{}).carried)
      lines.push_back("    " +
                      scop.variables[scop.variables[carried.view].view_of.value_or(0)].name +
                      " has pattern " + poly::to_string(carried.layout.pattern) + " and moves " +
                      direction_of(carried.layout.move));
    const Transfers& moved = transfers[position];
    for (const auto& [verb, list] :
         {std::pair("receives on entry", &moved.entry),
          std::pair("passes down the pipeline", &moved.streams),
          std::pair("sends afterwards", &moved.sends), std::pair("returns on exit", &moved.exit)})
      if (!list->empty())
        lines.push_back(std::string("    ") + verb + ": " + describe_arrays(scop, *list));
  }
  return lines;
}

}  // namespace toroid
