#include "emit/call_site.h"

#include <algorithm>

#include "emit/code.h"
#include "emit/inspection.h"
#include "emit/invariants.h"

namespace toroid {
namespace {

/// Whether an array that `program` reads may be one that was written with one of `types`.
bool may_read_any(const Program& program, const std::set<Type>& types) {
  return std::ranges::any_of(loaded_in(program.body), [&](std::int64_t id) {
    const Variable& read = program.variables[id];
    return read.rank() > 0 && std::ranges::any_of(types, [&](Type written) {
             const auto [fewer, more] =
                 std::minmax({size_in_bytes(written), size_in_bytes(read.type)});
             return fewer == 1 || (is_integer(written) == is_integer(read.type) &&
                                   (fewer == more || !is_integer(written)));
           });
  });
}

std::set<Type> written_types(const Scop& scop) {
  std::set<Type> types;
  for (int variable = 0; variable < std::ssize(scop.variables); ++variable)
    if (const Variable& own = scop.variables[variable];
        !own.is_temporary() && own.by_name.empty() && is_written(scop, variable))
      types.insert(own.type);
  return types;
}

}  // namespace

std::string call_site(const Scop& scop, const std::vector<int>& arguments,
                      const std::set<std::string>& layout_checks, const std::string& region,
                      const std::string& runner) {
  // The compiler and the debugger then point at the pragma.
  const std::string line = "#line " + std::to_string(scop.location.line) + "\n";
  if (runner != kRunner && !scop.inspectors.empty())
    throw Refusal{scop.location,
                  "it takes subscripts or row lengths from arrays, which no rank has whole",
                  "give the arrays that are read at such subscripts a constant size"};
  Code code;
  code.add("{");
  for (const std::string& check : layout_checks)
    code.add(line + "TOROID_CHECK_LAYOUT((" + check + "));");

  // Local scalars go in and out by copy, so that their addresses do not escape in the user's
  // function.
  std::vector<std::string> entries;
  std::vector<std::string> results;
  for (const int position : arguments) {
    const Variable& variable = scop.variables[position];
    std::string address = variable.address;
    if (!variable.by_name.empty()) {
      const std::string copy = "toroid_copy_" + variable.name;
      const std::string type(spelling(variable.type));
      code.add(join({type, copy, "= (" + type + ")" + variable.by_name + ";"}, " "));
      address = "&" + copy;
      if (is_written(scop, position))
        results.push_back(
            join({variable.by_name, "= (__typeof__(" + variable.by_name + "))" + copy + ";"}, " "));
    }
    std::vector<std::string> strides;
    strides.reserve(variable.dimensions.size());
    for (const Dimension& dimension : variable.dimensions)
      strides.push_back(print_invariant(scop.variables, cast(Type::Int64, dimension.stride)));
    entries.push_back("{" + address + ", {" + (strides.empty() ? "0" : join(strides)) + "}}");
  }
  std::vector<std::string> sizes;
  sizes.reserve(scop.parameters.size());
  for (const Parameter& parameter : scop.parameters)
    sizes.push_back(print_invariant(scop.variables, cast(Type::Int64, parameter.value)));

  const std::string size_list =
      "const long toroid_sizes[] = {" + (sizes.empty() ? "0" : join(sizes)) + "};\n";
  const std::string operands = "&" + region + ", toroid_sizes, toroid_arguments)";
  code.add("const toroid_argument toroid_arguments[] = {\n" +
           (entries.empty() ? "{\"\", {0}}" : join(entries, ",\n")) + "\n};");
  for (const Inspector& inspector : scop.inspectors) {
    if (may_read_any(inspector.program, scop.residency.types)) code.add("toroid_fetch_all();");
    const bool has_gate = &inspector == &scop.inspectors.back() &&
                          may_read_any(inspector.program, written_types(scop));
    code.add(print_inspector(
        inspector, has_gate ? size_list + "if (toroid_guards_hold(" + operands + ")" : ""));
  }
  code.add(size_list + line + std::string(kDoneFlag) + " = " +
           (scop.residency.may_stay ? "toroid_run_resident(" : runner) + operands + ";");
  for (const std::string& result : results) code.add(result);
  code.add("}");
  return code.text();
}

}  // namespace toroid
