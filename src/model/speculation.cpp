#include "model/speculation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

namespace toroid {
namespace {

bool is_floating_operation(const Expr& expr) {
  return expr.op != Op::Load && expr.op != Op::Negate &&
         llvm::any_of(expr.operands, [](const ExprPtr& part) { return !is_integer(part->type); });
}

bool may_skip_operation(const Expr& expr) {
  return (expr.op == Op::Select || expr.op == Op::And || expr.op == Op::Or) &&
         llvm::any_of(llvm::drop_begin(expr.operands),
                      [](const ExprPtr& part) { return any_node(part, is_floating_operation); });
}

/// Where nothing traps, gcc puts code of its own in place of `floor`, `round` and their like, which
/// holds only in the default rounding mode.
bool is_rounding_call(const Expr& expr) {
  constexpr std::array kStems{"floor", "ceil", "trunc", "round", "rint", "nearbyint"};
  return expr.op == Op::Call && llvm::any_of(kStems, [&](llvm::StringRef stem) {
           return llvm::StringRef(expr.text).contains(stem);
         });
}

bool has_node(const Block& block, bool (*matches)(const Expr&)) {
  bool found = false;
  for_each_statement(block, [&](const Node& node) {
    for_each_input(node, [&](const ExprPtr& input) { found = found || any_node(input, matches); });
  });
  return found;
}

}  // namespace

bool gains_from_speculation(const Scop& scop) {
  bool skips = false;
  for (const Statement& statement : scop.statements) {
    if (has_node(statement.body, is_rounding_call)) return false;
    skips = skips || has_node(statement.body, may_skip_operation);
    for_each_statement(statement.body, [&](const Node& node) {
      skips = skips ||
              (node.kind == Node::Kind::If && (has_node(node.body, is_floating_operation) ||
                                               has_node(node.otherwise, is_floating_operation)));
    });
  }
  return skips;
}

}  // namespace toroid
