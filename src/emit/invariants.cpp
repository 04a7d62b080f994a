#include "emit/invariants.h"

#include "emit/code.h"
#include "emit/expression.h"

namespace toroid {

std::string print_invariant(const std::vector<Variable>& variables, const ExprPtr& value) {
  const Speller speller = [&](const Expr& node) -> std::string {
    const std::string type(spelling(node.type));
    if ((node.op == Op::Divide || node.op == Op::Remainder) && is_integer(node.type) &&
        node.operands[1]->op != Op::Integer) {
      const std::string divisor = print_operand(node.operands[1], speller);
      return "(" + divisor + " == 0 ? 0 : " + print_operand(node.operands[0], speller) +
             (node.op == Op::Divide ? " / " : " % ") + divisor + ")";
    }
    if (node.op != Op::Load) return "";
    const Variable& variable = variables[node.id];
    if (!variable.by_name.empty()) return "(" + type + ")" + variable.by_name;
    std::int64_t offset = variable.offset;
    for (int at = 0; at < variable.rank(); ++at)
      offset += node.operands[at]->id * variable.dimensions[at].stride->id;
    return "TOROID_READ(" + join({type, "(" + variable.address + ")", std::to_string(offset)}) +
           ")";
  };
  return print_expression(value, speller);
}

}  // namespace toroid
