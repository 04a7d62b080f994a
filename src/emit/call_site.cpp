#include "emit/call_site.h"

#include "emit/code.h"
#include "emit/expression.h"

namespace toroid {
namespace {

/// C for a value that does not change in the region. The original loops might never have computed
/// it, so it neither divides by zero nor reads through a null pointer.
std::string print_invariant(const Scop& scop, const ExprPtr& value) {
  const Speller speller = [&](const Expr& node) -> std::string {
    const std::string type(spelling(node.type));
    if ((node.op == Op::Divide || node.op == Op::Remainder) && is_integer(node.type) &&
        node.operands[1]->op != Op::Integer) {
      const std::string divisor = print_operand(node.operands[1], speller);
      return "(" + divisor + " == 0 ? 0 : " + print_operand(node.operands[0], speller) +
             (node.op == Op::Divide ? " / " : " % ") + divisor + ")";
    }
    if (node.op != Op::Load) return "";
    const Variable& variable = scop.variables[node.id];
    if (!variable.by_name.empty()) return "(" + type + ")" + variable.by_name;
    std::int64_t offset = variable.offset;
    for (int at = 0; at < variable.rank(); ++at)
      offset += node.operands[at]->id * variable.dimensions[at].stride->id;
    return "TOROID_READ(" + join({type, "(" + variable.address + ")", std::to_string(offset)}) +
           ")";
  };
  return print_expression(cast(Type::Int64, value), speller);
}

}  // namespace

std::string call_site(const Scop& scop, const std::vector<int>& arguments,
                      const std::set<std::string>& layout_checks, const std::string& region) {
  Code code;
  code.add("{");
  for (const std::string& check : layout_checks) code.add("TOROID_CHECK_LAYOUT((" + check + "));");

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
      strides.push_back(print_invariant(scop, dimension.stride));
    entries.push_back("{" + address + ", {" + (strides.empty() ? "0" : join(strides)) + "}}");
  }
  std::vector<std::string> sizes;
  sizes.reserve(scop.parameters.size());
  for (const Parameter& parameter : scop.parameters)
    sizes.push_back(print_invariant(scop, parameter.value));

  code.add("const long toroid_sizes[] = {" + (sizes.empty() ? "0" : join(sizes)) + "};");
  code.add("const toroid_argument toroid_arguments[] = {\n" +
           (entries.empty() ? "{\"\", {0}}" : join(entries, ",\n")) + "\n};");
  code.add(std::string(kDoneFlag) + " = toroid_run(&" + region +
           ", toroid_sizes, toroid_arguments);");
  for (const std::string& result : results) code.add(result);
  code.add("}");
  return code.text();
}

}  // namespace toroid
