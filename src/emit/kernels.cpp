#include "emit/kernels.h"

#include <algorithm>

#include "emit/arrays.h"
#include "emit/lanes.h"
#include "emit/loops.h"
#include "emit/register_tiles.h"

namespace toroid {
namespace {

/// The loops take arrays as parameters, because compilers trust `restrict` best there.
struct Signature {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;

  void add(const std::string& declaration, const std::string& value) {
    parameters.push_back(declaration);
    arguments.push_back(value);
  }
};

void add_array(Signature& signature, const Scop& scop, int position, std::ptrdiff_t slot) {
  const Variable& variable = scop.variables[position];
  const std::string view = "frame->array[" + std::to_string(slot) + "]";
  const bool is_read_only = !is_written(scop, position);
  const std::string type = (is_read_only ? "const " : "") + std::string(spelling(variable.type));
  if (is_passed_by_value(scop, position)) {
    signature.add(type + " " + variable.name, "*(" + type + " *)" + view + ".origin");
    return;
  }
  const std::string pointer = type + (table_rank(variable) > 0 ? " *const *" : " *");
  signature.add(pointer + "__restrict " + variable.name, "(" + pointer + ")" + view + ".origin");
  const std::vector<std::int64_t> fixed = fixed_strides(variable);
  for (std::size_t at = 0; at < fixed.size(); ++at)
    if (fixed[at] == 0)
      signature.add("const long " + variable.name + "_stride" + std::to_string(at),
                    view + ".stride[" + std::to_string(at) + "]");
}

/// Adds to `signature` the storage of a private array, and to `setup` the code that provides it.
void add_scratch(Signature& signature, Code& setup, const Variable& variable,
                 const Scratch& scratch, const isl::set& context, int slot) {
  const std::string type(spelling(variable.type));
  std::string elements = std::to_string(std::max(1, scratch.lanes));
  for (std::size_t at = scratch.bounds.size(); at-- > 0;) {
    const std::string first = variable.name + "_first" + std::to_string(at);
    const std::string stride = variable.name + "_stride" + std::to_string(at);
    setup.add("const long $first = $value, $stride = $elements;",
              {{"first", first},
               {"value", print_value(scratch.bounds[at].first, context)},
               {"stride", stride},
               {"elements", elements}});
    elements = join({stride, "* (" + parenthesised(print_value(scratch.bounds[at].second, context)),
                     "-", first, "+ 1)"},
                    " ");
    signature.add("const long " + first, first);
    signature.add("const long " + stride, stride);
  }
  signature.add(type + " *__restrict " + variable.name,
                "(" + type + " *)toroid_scratch(" + std::to_string(slot) + ", " +
                    parenthesised(print_condition(scratch.bounds.front().first.domain().coalesce(),
                                                  context)) +
                    " ? " + elements + " * sizeof(" + type + ") : 0)");
}

void print_task(Code& code, Definitions& definitions, const Scop& scop, const Kernel& kernel,
                const Task& task, const std::vector<std::string>& coordinates) {
  const StatementPrinter printer(scop, kernel, task);
  std::vector<std::string> counters;
  for (int level = 0; level < printer.statement().depth(); ++level)
    if (!task.box.contains(level))
      counters.push_back(printer.counter(level) + " = " + coordinates[level]);
  if (task.strip)
    counters.push_back(std::string(kStripStart) + " = " + std::to_string(task.strip->width) +
                       " * " + parenthesised(coordinates.back()));

  code.add("{");
  if (!counters.empty()) code.add("const long " + join(counters) + ";");
  code.add("#line " + std::to_string(printer.statement().location.line) + " TOROID_SOURCE");
  if (task.contraction)
    print_contraction(code, definitions, scop, task, printer,
                      static_cast<int>(kernel.scratch.size()));
  else if (task.reduction)
    print_lane_reduction(code, task, printer);
  else if (task.holds_sums)
    print_held_sums(code, task, printer);
  else
    printer.print_body(code);
  // The loops that follow are not the lines that follow in the user's file.
  code.add("#line 1 \"<toroid>\"\n}");
}

}  // namespace

std::string define_kernel(Definitions& definitions, const Scop& scop, const Phase& phase,
                          const Kernel& kernel, const std::vector<int>& stored) {
  Signature signature;
  Code setup;
  const auto add_symbol = [&](const std::string& name, const std::string& source, std::size_t at) {
    setup.add("const long " + name + " = " + source + "[" + std::to_string(at) + "];");
    signature.add("const long " + name, name);
  };
  for (std::size_t at = 0; at < scop.parameters.size(); ++at)
    add_symbol(scop.parameters[at].name, "frame->size", at);
  for (int level = 0; level < phase.depth; ++level)
    add_symbol("t" + std::to_string(level), "frame->time", level);
  for (int axis = 0; axis < phase.axes(); ++axis)
    for (const std::string bound : {"lo", "hi"})
      add_symbol(bound + std::to_string(axis), "block->" + bound, axis);
  if (phase.axes() > 0)
    for (const auto& [busy, boxed] : kernel.ragged)
      setup.add("if ($busy && !$boxed && toroid_split(@, frame, block, $axes)) return;",
                {{"busy", parenthesised(print_condition(busy, kernel.context))},
                 {"boxed", parenthesised(print_condition(boxed, kernel.context.intersect(busy)))},
                 {"axes", std::to_string(phase.axes())}});

  Code body;
  int slot = 0;
  for (const auto& [position, users] : users_by_variable(scop, phase.statements)) {
    const Variable& variable = scop.variables[position];
    const auto scratch = kernel.scratch.find(position);
    if (scratch == kernel.scratch.end()) {
      if (parameter_for(scop, position) == nullptr)
        add_array(signature, scop, position, std::ranges::find(stored, position) - stored.begin());
    } else if (scratch->second.bounds.empty()) {
      const int lanes = scratch->second.lanes;
      body.add(std::string(spelling(variable.type)) + " " + variable.name +
               (lanes > 0 ? "[" + std::to_string(lanes) + "];" : ";"));
    } else {
      add_scratch(signature, setup, variable, scratch->second, kernel.context, slot++);
    }
  }
  print_loops(body, kernel.schedule, kernel.context,
              [&](const std::string& name, const std::vector<std::string>& coordinates) {
                print_task(body, definitions, scop, kernel, kernel.tasks.at(name), coordinates);
              });

  Code code;
  if (scop.speculates) code.add("TOROID_BEGIN_SPECULATION");
  code.add("static __attribute__((noinline)) void @_loops(" +
           (signature.parameters.empty() ? "void" : join(signature.parameters)) + ") {");
  code.add(body.text());
  code.add(scop.speculates ? "}\nTOROID_END_SPECULATION" : "}");
  code.add("\nstatic void @(const toroid_frame *frame, const toroid_block *block) {");
  code.add(setup.text() + "@_loops(" + join(signature.arguments) + ");\n}");
  return definitions.define("kernel", code.text());
}

}  // namespace toroid
