#include "emit/routines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "emit/arrays.h"
#include "emit/call_site.h"
#include "emit/code.h"
#include "emit/set_text.h"

namespace toroid {
namespace {

/// Whether `name` is one of the identifiers of `code`.
bool mentions(llvm::StringRef code, llvm::StringRef name) {
  const auto is_letter = [&](std::size_t at) {
    return at < code.size() &&
           (llvm::isAlnum(code[at]) || code[at] == '_' || !llvm::isASCII(code[at]));
  };
  for (std::size_t at = code.find(name); at != llvm::StringRef::npos; at = code.find(name, at + 1))
    if (!is_letter(at - 1) && !is_letter(at + name.size()) && (at == 0 || code[at - 1] != '.'))
      return true;
  return false;
}

std::string array_name(const std::string& parameter) { return "toroid_array_" + parameter; }

/// With `in_body`, distributed parameters get names that the user's own code cannot mean.
std::vector<std::string> declarations(const Signature& signature, bool in_body) {
  std::vector<std::string> all;
  for (const Routine::Parameter& parameter : signature.routine.parameters) {
    const auto array = signature.arrays.find(parameter.name);
    if (array == signature.arrays.end())
      all.push_back(parameter.declaration + (in_body ? " __attribute__((unused))" : ""));
    else
      all.push_back(
          (array->second.is_written ? "" : "const ") + std::string("struct toroid_array *") +
          (in_body ? array_name(parameter.name) + " __attribute__((unused))" : parameter.name));
  }
  return all;
}

std::string prototype(const Signature& signature, bool in_body) {
  std::vector<std::string> parameters = declarations(signature, in_body);
  parameters.insert(parameters.begin(), "toroid_call *toroid_self");
  return "TOROID_C_LINKAGE " + signature.routine.result + " toroid_routine_" +
         signature.routine.name + "(" + join(parameters) + ")";
}

void print_wrapper(Code& code, const Signature& signature) {
  const Routine& routine = signature.routine;
  std::vector<std::string> parameters = declarations(signature, false);
  std::vector<std::string> arguments{"&toroid_self"};
  std::string comment =
      "/* The collective version of " + routine.name + ". Returns 0 or TOROID_ERROR.";
  for (const Routine::Parameter& parameter : routine.parameters) {
    arguments.push_back(parameter.name);
    const auto array = signature.arrays.find(parameter.name);
    if (array == signature.arrays.end() || array->second.elements.empty()) continue;
    const auto& [elements, dimensions, is_written] = array->second;
    comment += "\n *   " + parameter.name + ": " + std::to_string(dimensions) +
               "-dimensional, of " + join({elements.begin(), elements.end()}, " and ") +
               (is_written ? ", written" : "");
  }
  parameters.insert(parameters.begin(), "MPI_Comm toroid_communicator");
  const bool has_result = routine.result != "void";
  if (has_result) parameters.push_back(routine.result + " *toroid_result");
  code.add(prototype(signature, false) + ";\n\n" + comment + "\n */");
  code.add("static __inline__ int " + routine.name + "_mpi(" + join(parameters) + ") {");
  code.add("toroid_call toroid_self = {&toroid_communicator, 0};");
  code.add((has_result ? routine.result + " const toroid_value = " : "") + "toroid_routine_" +
           routine.name + "(" + join(arguments) + ");");
  if (has_result) code.add("if (toroid_self.status == 0) *toroid_result = toroid_value;");
  code.add("return toroid_self.status;\n}\n\n");
}

}  // namespace

bool runs_through(const Program& program, const std::string& name) {
  bool varies = false;
  for_each_statement(program.body, [&](const Node& node) {
    for (const ExprPtr& part : {node.target, node.value, node.condition})
      varies = varies || (part && any_node(part, [&](const Expr& load) {
                            return load.op == Op::Load &&
                                   mentions(program.variables[load.id].address, name) &&
                                   llvm::any_of(load.operands, [](const ExprPtr& subscript) {
                                     return subscript->op != Op::Integer;
                                   });
                          }));
  });
  return varies;
}

PlanText distribute_parameters(Scop& scop, Signature& signature) {
  PlanText text;
  std::map<std::string, std::string> addresses;
  for (const auto& [position, users] : users_by_variable(scop, all_statements(scop)))
    for (auto& [name, array] : signature.arrays) {
      Variable& variable = scop.variables[position];
      if (variable.rank() == 0 || !mentions(variable.address, name)) continue;
      if (addresses.try_emplace(name, variable.address).first->second != variable.address ||
          (array.dimensions != 0 && array.dimensions != variable.rank()))
        throw Refusal{scop.location,
                      "'" + name + "' holds several arrays, or one in several shapes",
                      "pass each array as a parameter of its own"};
      array.dimensions = variable.rank();
      array.is_written = array.is_written || is_written(scop, position);
      array.elements.emplace(spelling(variable.type));
      text.push_back("distributed " + variable.name + " parameter=" + name);
      variable.address = array_name(name);
      variable.has_narrow_index = false;
      for (Dimension& dimension : variable.dimensions)
        if (dimension.stride->op != Op::Integer) dimension.stride = integer(0);
    }
  return text;
}

PlanText describe_symmetries(const Scop& scop, const std::vector<Symmetry>& symmetries) {
  PlanText text;
  for (const Symmetry& symmetry : symmetries) {
    text.emplace_back("symmetry");
    for (const auto& [variable, at] : symmetry.subscripts)
      text.push_back("subscript " + scop.variables[variable].name + " at=" + std::to_string(at));
    std::set<std::string> loops;
    for (const isl::set& range : symmetry.loops)
      for (const std::string& piece : set_text(range, Precision::Exact))
        loops.insert("loop " + piece);
    llvm::append_range(text, loops);
  }
  return text;
}

std::set<std::string> without_parameters(std::set<std::string> checks, const Signature& signature) {
  for (const auto& array : signature.arrays)
    std::erase_if(checks, [&](const std::string& check) { return mentions(check, array.first); });
  return checks;
}

std::string collective_call(const Signature& signature, const std::string& call_site,
                            const Location& location) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(call_site).split(lines, '\n');
  for (const llvm::StringRef line : lines)
    for (const auto& [name, array] : signature.arrays)
      if (!line.ltrim().starts_with("#") && mentions(line, name))
        throw Refusal{location,
                      "a size or a scalar comes from '" + name + "', which is distributed",
                      "pass that number as a parameter of its own"};
  const std::string done(kDoneFlag);
  const std::string& result = signature.routine.result;
  return "{\n#include <toroid/quiet.h>\nint " + done + " = 0;\n" + call_site +
         "#pragma GCC diagnostic pop\nif (!" + done + ") return" +
         (result == "void" ? "" : " (" + result + ")0") + ";\n}\n";
}

std::string routine_definition(const Signature& signature, const std::string& body) {
  // Counters that only the regions used are now unused.
  return "\n#include <toroid/quiet.h>\n" + prototype(signature, true) + "\n" + body +
         "\n#pragma GCC diagnostic pop\n";
}

std::string routine_header(const std::vector<Signature>& signatures) {
  Code code;
  for (const Signature& signature : signatures) print_wrapper(code, signature);
  const std::string guard = "TOROID_ROUTINES_" + llvm::utohexstr(llvm::xxh3_64bits(code.text()));
  const bool has_bool = llvm::StringRef(code.text()).contains("bool");
  return std::string(kHeaderStart) + TOROID_VERSION ". */\n#ifndef " + guard + "\n#define " +
         guard + "\n\n" + (has_bool ? "#include <stdbool.h>\n" : "") +
         "#include <toroid/library.h>\n\n" + code.text() + "#endif\n";
}

}  // namespace toroid
