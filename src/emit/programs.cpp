#include "emit/programs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

#include "emit/expression.h"
#include "emit/loops.h"
#include "local/schedule_tree.h"
#include "mapping/modular.h"
#include "model/names.h"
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

/// "TOROID_WEST" and its like, if the route is known now and leads to a neighbour.
std::string heading_of(const std::vector<plan::Turn>& turns, std::size_t operand) {
  const poly::Row& move = turns.front().routes[operand].move;
  if (turns.size() > 1 || poly::dot(move, move) != 1) return "TOROID_AS_MAPPED";
  return "TOROID_" + llvm::StringRef(direction_of(move)).upper();
}

std::string define_total(Definitions& definitions, const Rotation& rotation) {
  const Speller speller = [](const Expr& node) -> std::string {
    if (node.op != Op::Local) return "";
    return node.id == 0 ? "totals[at]" : "terms[at]";
  };
  Code code;
  code.add(R"(static void @(void *into, const void *from, long count) {
$type *const totals = ($type *)into;
const $type *const terms = (const $type *)from;
for (long at = 0; at < count; ++at) totals[at] = $total;
})",
           {{"type", std::string(spelling(rotation.identity->type))},
            {"total", print_expression(rotation.total, speller)}});
  return definitions.define("total", code.text());
}

/// The calls that move a modular phase's arrays, by their place round the loop over its steps.
struct Moves {
  Code before_steps, before_computing, after_computing, after_steps;
};

Moves print_moves(Definitions& definitions, const Mapping& mapping, std::size_t position,
                  const std::vector<int>& stored) {
  Moves moves;
  const Rotation rotation = mapping.phases[position].rotation.value_or(Rotation{});
  const std::vector<plan::Turn> turns = turns_of(mapping, mapping.phases[position]);
  for (const auto& [at, carried] : llvm::enumerate(rotation.carried)) {
    const plan::Route& route = turns.front().routes[at];
    const Scop& scop = mapping.scop;
    const std::string arguments =
        llvm::formatv("(toroid_self, /* {0} */ {1}",
                      scop.variables[scop.variables[carried.view].view_of.value_or(0)].name,
                      llvm::find(stored, carried.view) - stored.begin());
    if (route.kind == plan::Route::Kind::Broadcast) {
      moves.before_computing.add("toroid_broadcast" + arguments + ");");
    } else if (route.kind == plan::Route::Kind::Reduce) {
      moves.before_steps.add(
          "const $type toroid_neutral = $neutral;\ntoroid_begin_partial$arguments, "
          "&toroid_neutral);",
          {{"type", std::string(spelling(rotation.identity->type))},
           {"arguments", arguments},
           {"neutral", print_expression(rotation.identity, [](const Expr&) { return ""; })}});
      moves.after_steps.add("toroid_reduce" + arguments + ", " +
                            define_total(definitions, rotation) + ");");
    } else if (turns.size() > 1 || !poly::is_zero(route.move)) {
      (carried.is_result ? moves.after_computing : moves.before_computing)
          .add("toroid_shift" + arguments + ", " + heading_of(turns, at) + ");");
    }
  }
  return moves;
}

void print_phase(Code& code, Definitions& definitions, const Mapping& mapping, std::size_t position,
                 const std::vector<Transfers>& transfers, const std::vector<int>& stored) {
  const Phase& phase = mapping.phases[position];
  const std::string arguments = "(toroid_self, " + std::to_string(position);
  const std::string compute = "toroid_compute" + arguments + "); /* " +
                              describe_lines(mapping.scop, phase.statements) + " */\n";
  const Moves moves = print_moves(definitions, mapping, position, stored);
  code.add(!phase.stepped && !phase.rotation
               ? compute
               : "{\nconst long toroid_steps = toroid_begin_steps" + arguments + ");\n" +
                     moves.before_steps.text() +
                     "for (long toroid_t = 0; toroid_t < toroid_steps; ++toroid_t) "
                     "{\ntoroid_begin_step(toroid_self, toroid_t);\n" +
                     moves.before_computing.text() + compute + moves.after_computing.text() +
                     "toroid_end_step(toroid_self);\n}\n" + moves.after_steps.text() + "}");

  std::vector<std::size_t> senders{position};
  for (const Carried& carried : phase.rotation.value_or(Rotation{}).carried)
    senders.push_back(home_of(mapping, carried.view));
  for (const std::size_t sender : senders)
    if (!transfers[sender].sends.empty())
      code.add("toroid_exchange(toroid_self, " + std::to_string(sender) + "); /* " +
               describe_arrays(mapping.scop, transfers[sender].sends) + " */");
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
                print_phase(code, definitions, mapping, position, transfers, stored);
              });
  code.add("}");
  return definitions.define(
      unreserved_name(mapping.strategy),
      "/* " + join(describe_strategy(mapping, transfers), "\n * ") + "\n */\n" + code.text());
}

}  // namespace toroid
