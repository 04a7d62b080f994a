#include "emit/blocks.h"

namespace toroid {

void print_nodes(Code& code, const Block& block,
                 const std::function<std::string(const ExprPtr&)>& print) {
  for (const Node& node : block) {
    if (node.kind == Node::Kind::Assign) {
      code.add(print(node.target) + " = " + print(node.value) + ";");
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
