#include "emit/inspection.h"

#include <algorithm>

#include "emit/blocks.h"
#include "emit/expression.h"
#include "emit/invariants.h"

namespace toroid {
namespace {

class InspectorPrinter {
 public:
  explicit InspectorPrinter(const Inspector& inspector)
      : inspector_(&inspector), variables_(&inspector.program.variables) {}

  std::string run(const std::string& gate) {
    Code loops;
    print_nodes(loops, inspector_->program.body,
                [&](const ExprPtr& expr) { return print_expression(expr, speller_); });
    Code code;
    const auto for_each_result = [&](llvm::StringRef text) {
      for (const auto& [least, greatest] : inspector_->results)
        code.add(text, {{"least", least->text}, {"greatest", greatest->text}});
    };
    for_each_result("long $least = 0, $greatest = -1;");
    code.add("{\n" + (gate.empty() ? "" : gate + " {\n") + declarations_);
    for_each_result("$least = __LONG_MAX__, $greatest = -__LONG_MAX__;");
    code.add(loops.text());
    for_each_result("if ($greatest < $least) $least = 0, $greatest = -1;");
    code.add(gate.empty() ? "}" : "}\n}");
    return code.text();
  }

 private:
  /// Everything that comes from the user's scope is read once, into a variable.
  std::string local(const std::string& name, const std::string& type, const std::string& value) {
    const auto [entry, is_new] =
        names_.try_emplace(name + value, "toroid_" + name + "_" + std::to_string(names_.size()));
    if (is_new) declarations_ += join({type, entry->second, "=", value}, " ") + ";\n";
    return entry->second;
  }

  std::string size(const ExprPtr& value) {
    const std::string text = print_invariant(*variables_, value);
    return value->op == Op::Integer ? text : local("size", "const long", text);
  }

  std::string load(const Expr& node) {
    const Variable& variable = (*variables_)[node.id];
    const std::string type(spelling(node.type));
    if (node.operands.empty())
      return local(variable.name, type,
                   variable.is_temporary()
                       ? "0"
                       : print_invariant(*variables_, make(Op::Load, node.type, {}, node.id)));
    std::string address =
        local(variable.name, "const char* const", "(const char*)(" + variable.address + ")");
    for (int at = 0; at < variable.rank(); ++at) {
      const Dimension& dimension = variable.dimensions[at];
      address +=
          " + " + print_operand(node.operands[at], speller_) + " * " + size(dimension.stride);
      if (dimension.pointer_offset)
        address =
            "toroid_row_at(" + address + " + " + std::to_string(*dimension.pointer_offset) + ")";
    }
    if (variable.offset != 0) address += " + " + std::to_string(variable.offset);
    return "TOROID_LOAD(" + type + ", " + address + ")";
  }

  std::string spell(const Expr& node) {
    if (node.op == Op::Load) return load(node);
    const bool is_result = std::ranges::any_of(inspector_->results, [&](const Extremes& result) {
      return node.text == result.least->text || node.text == result.greatest->text;
    });
    return node.op == Op::Outside && !is_result ? local("size", "const long", node.text) : "";
  }

  const Inspector* inspector_;
  const std::vector<Variable>* variables_;
  Speller speller_ = [this](const Expr& node) { return spell(node); };
  std::map<std::string, std::string> names_;
  std::string declarations_;
};

}  // namespace

std::string print_inspector(const Inspector& inspector, const std::string& gate) {
  return InspectorPrinter(inspector).run(gate);
}

}  // namespace toroid
