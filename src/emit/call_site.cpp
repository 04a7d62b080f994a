#include "emit/call_site.h"

#include "emit/code.h"
#include "emit/inspection.h"
#include "emit/invariants.h"

namespace toroid {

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

  const std::string size_list = sizes.empty() ? "0" : join(sizes);
  code.add("const toroid_argument toroid_arguments[] = {\n" +
           (entries.empty() ? "{\"\", {0}}" : join(entries, ",\n")) + "\n};");
  code.add(print_inspectors(scop, region, size_list) + "const long toroid_sizes[] = {" + size_list +
           "};\n" + line + std::string(kDoneFlag) + " = " +
           (scop.residency.may_stay ? "toroid_run_resident(" : runner) + "&" + region +
           ", toroid_sizes, toroid_arguments);");
  for (const std::string& result : results) code.add(result);
  code.add("}");
  return code.text();
}

}  // namespace toroid
