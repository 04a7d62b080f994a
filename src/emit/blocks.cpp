#include "emit/blocks.h"

namespace toroid {

void print_nodes(Code& code, const Block& block,
                 const std::function<std::string(const ExprPtr&)>& print) {
  for (const Node& node : block) {
    if (node.kind == Node::Kind::Assign) {
      // A later statement may add to it.
      const bool is_product =
          node.value->op == Op::Multiply && is_float_or_double(node.value->type);
      const std::string value = print(node.value);
      code.add(print(node.target) + " = " + (is_product ? "TOROID_ROUNDED(" + value + ")" : value) +
               ";");
      continue;
    }
    if (node.kind == Node::Kind::If)
      code.add("if (" + print(node.condition) + ") {");
    else
      code.add("for ($counter = $first; $condition; $counter += $step) {",
               {{"counter", print(node.target)},
                {"first", print(node.value)},
                {"condition", print(node.condition)},
                {"step", std::to_string(node.step)}});
    print_nodes(code, node.body, print);
    if (!node.otherwise.empty()) code.add("} else {");
    print_nodes(code, node.otherwise, print);
    code.add("}");
  }
}

}  // namespace toroid
