#include "model/simplify.h"

#include <map>

namespace toroid {
namespace {

using Known = std::map<std::int64_t, ExprPtr>;

constexpr int kMaxIntegerNodes = 200;
constexpr int kMaxFloatNodes = 40;

bool is_cheap(const ExprPtr& value) {
  if (is_integer(value->type) && !any_node(value, [](const Expr& node) {
        return !node.operands.empty() && node.op == Op::Load;
      }))
    return node_count(value, kMaxIntegerNodes) < kMaxIntegerNodes;
  return node_count(value, kMaxFloatNodes) < kMaxFloatNodes &&
         !any_node(
             value,
             [](const Expr& node) {
               return node.op == Op::Call ||
                      (node.op == Op::Divide && node.operands[1]->op != Op::Integer);
             });
}

/// The outcome of a test for equality between constants, as of a default argument.
std::optional<bool> decided(const Expr& test) {
  if ((test.op != Op::Equal && test.op != Op::NotEqual) || test.operands[0]->op != Op::Integer ||
      test.operands[1]->op != Op::Integer)
    return {};
  return (test.operands[0]->id == test.operands[1]->id) == (test.op == Op::Equal);
}

void forget(Known& known, const std::set<std::int64_t>& variables) {
  std::erase_if(known, [&](const auto& entry) { return variables.contains(entry.first); });
}

/// `changing` holds the variables that the region assigns, less the counters around `block`.
void propagate(Block& block, Known known, const std::set<std::int64_t>& changing) {
  const auto substitute = [&](const ExprPtr& root) {
    return rewrite(root, [&](const ExprPtr& node) {
      const auto found = node->op == Op::Load ? known.find(node->id) : known.end();
      return found != known.end() ? found->second : node;
    });
  };
  for (auto at = block.begin(); at != block.end(); ++at) {
    while (at != block.end() && at->kind == Node::Kind::If) {
      const std::optional<bool> holds = decided(*substitute(at->condition));
      if (!holds) break;
      const Block taken = std::move(*holds ? at->body : at->otherwise);
      at = block.insert(block.erase(at), taken.begin(), taken.end());
    }
    if (at == block.end()) break;
    Node& node = *at;
    if (node.value) node.value = substitute(node.value);
    if (node.target) node.target = map_operands(node.target, substitute);
    if (node.kind == Node::Kind::Assign) {
      known.erase(node.target->id);
      if (node.target->operands.empty() && !loads_any(node.value, changing) && is_cheap(node.value))
        known[node.target->id] = node.value;
      continue;
    }
    std::set<std::int64_t> inside = changing;
    if (node.kind == Node::Kind::For) {
      forget(known, assigned_in(node.body));
      known.erase(node.target->id);
      inside.erase(node.target->id);
    }
    node.condition = substitute(node.condition);
    propagate(node.body, known, inside);
    propagate(node.otherwise, known, inside);
    forget(known, assigned_in(node.body));
    forget(known, assigned_in(node.otherwise));
  }
}

bool remove_unread(Block& block, const std::function<bool(std::int64_t)>& is_unread) {
  bool removed = false;
  for (Node& node : block) {
    removed |= remove_unread(node.body, is_unread);
    removed |= remove_unread(node.otherwise, is_unread);
  }
  return std::erase_if(block,
                       [&](const Node& node) {
                         if (node.kind == Node::Kind::If)
                           return node.body.empty() && node.otherwise.empty();
                         // A call may set errno, which the program can see.
                         return node.kind == Node::Kind::Assign && is_unread(node.target->id) &&
                                !any_node(node.value,
                                          [](const Expr& part) { return part.op == Op::Call; });
                       }) > 0 ||
         removed;
}

}  // namespace

void propagate_temporaries(Program& program) {
  propagate(program.body, {}, assigned_in(program.body));
  for (bool removed = true; removed;) {
    const std::set<std::int64_t> read = loaded_in(program.body);
    removed = remove_unread(program.body, [&](std::int64_t id) {
      return !program.variables[id].live_out && !read.contains(id);
    });
  }
}

}  // namespace toroid
