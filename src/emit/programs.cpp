#include "emit/programs.h"

#include <algorithm>

#include "emit/loops.h"
#include "local/schedule_tree.h"
#include "report/describe.h"

namespace toroid {
namespace {

/// The schedule of phases [first, end), which share `level` loops.
Subtree schedule_phases(const Mapping& mapping, std::size_t first, std::size_t end, int level) {
  std::vector<Subtree> parts;
  while (first < end) {
    const Phase& phase = mapping.phases[first];
    const Statement& statement = mapping.scop.statements[phase.statements.front()];
    std::size_t next = first + 1;
    if (phase.depth == level) {
      isl::set times = run_times(statement, level);
      for (const int other : phase.statements)
        times = times.unite(run_times(mapping.scop.statements[other], level));
      // Running a phase at a time when it has no instances does nothing, and keeps the loops
      // simple.
      if (level == 0) times = isl::set::universe(times.space());
      parts.push_back(leaf(poly::named(times.coalesce(), "P" + std::to_string(first))));
    } else {
      while (next < end && mapping.phases[next].depth > level &&
             common_depth(mapping.scop, {phase.statements.front(),
                                         mapping.phases[next].statements.front()}) > level)
        ++next;
      parts.push_back(loop_over(schedule_phases(mapping, first, next, level + 1), level,
                                statement.loops[level].counts_down, LoopKind::Outer));
    }
    first = next;
  }
  return sequence(parts);
}

void print_phase(Code& code, const Mapping& mapping, std::size_t position,
                 const Transfers& transfers, const std::vector<int>& stored) {
  const Phase& phase = mapping.phases[position];
  const std::string arguments = "(toroid_self, " + std::to_string(position);
  if (phase.stepped)
    code.add("for (long toroid_t = 0, toroid_steps = toroid_begin_steps" + arguments +
             "); toroid_t < toroid_steps; ++toroid_t) {\n" + "toroid_begin_step" + arguments +
             ", toroid_t);");
  for (const Carried& carried : phase.rotation.value_or(Rotation{}).carried)
    code.add(
        "toroid_shift$arguments, /* $name */ $slot, TOROID_$direction);",
        {{"arguments", arguments},
         {"name",
          mapping.scop.variables[mapping.scop.variables[carried.view].view_of.value_or(0)].name},
         {"slot", std::to_string(std::ranges::find(stored, carried.view) - stored.begin())},
         {"direction", llvm::StringRef(direction_of(carried.layout.move)).upper()}});
  code.add("toroid_compute" + arguments + "); /* " +
           describe_lines(mapping.scop, phase.statements) + " */");
  if (phase.stepped) code.add("toroid_end_step" + arguments + ");\n}");
  if (!transfers.sends.empty())
    code.add("toroid_exchange" + arguments + "); /* " +
             describe_arrays(mapping.scop, transfers.sends) + " */");
}

}  // namespace

std::string define_program(Definitions& definitions, const Mapping& mapping,
                           const std::vector<Transfers>& transfers,
                           const std::vector<int>& stored) {
  Code code;
  code.add("static void @(toroid_rank *toroid_self, const long *toroid_size) {");
  if (std::ranges::any_of(mapping.phases, [](const Phase& phase) { return phase.depth > 0; }))
    for (std::size_t at = 0; at < mapping.scop.parameters.size(); ++at)
      code.add("const long " + mapping.scop.parameters[at].name + " = toroid_size[" +
               std::to_string(at) + "];");
  print_loops(code, schedule_phases(mapping, 0, mapping.phases.size(), 0).schedule,
              mapping.scop.context,
              [&](const std::string& name, const std::vector<std::string>& time) {
                for (std::size_t level = 0; level < time.size(); ++level)
                  code.add("toroid_set_time(toroid_self, " + std::to_string(level) + ", " +
                           time[level] + ");");
                const std::size_t position = std::stoul(name.substr(1));
                print_phase(code, mapping, position, transfers[position], stored);
              });
  code.add("}");
  return definitions.define(
      mapping.strategy,
      "/* " + join(describe_strategy(mapping, transfers), "\n * ") + "\n */\n" + code.text());
}

}  // namespace toroid
