#include "model/spans.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace toroid {
namespace {

using Ids = std::set<std::int64_t>;

/// Adds to `exposed` what `block` may read while it is not in `defined`. A loop ends every
/// definition of a scalar; only its own counter is defined inside it.
void find_exposed(const Block& block, Ids& defined, bool counters_only, Ids& exposed) {
  for (const Node& node : block) {
    if (!counters_only && has_loop(node)) defined.clear();
    const auto read = [&](const ExprPtr& input, const Ids& known) {
      for_each_node(input, [&](const Expr& expr) {
        if (expr.op == Op::Load && !known.contains(expr.id)) exposed.insert(expr.id);
      });
    };
    if (node.kind == Node::Kind::Assign) {
      for_each_input(node, [&](const ExprPtr& input) { read(input, defined); });
      if (!counters_only) defined.insert(node.target->id);
      continue;
    }
    Ids inside = defined;
    if (node.kind == Node::Kind::For && counters_only) inside.insert(node.target->id);
    for_each_input(node, [&](const ExprPtr& input) {
      read(input, input == node.condition ? inside : defined);
    });

    Ids otherwise = defined;
    find_exposed(node.body, inside, counters_only, exposed);
    find_exposed(node.otherwise, otherwise, counters_only, exposed);
    if (counters_only || has_loop(node)) continue;
    for (const std::int64_t id : inside)
      if (otherwise.contains(id)) defined.insert(id);
  }
}

Ids exposed_reads(const Block& block, bool counters_only) {
  Ids defined;
  Ids exposed;
  find_exposed(block, defined, counters_only, exposed);
  return exposed;
}

}  // namespace

std::set<std::int64_t> find_straight_line_scalars(const Program& program) {
  const Ids exposed = exposed_reads(program.body, false);
  const Ids counters = counters_of(program.body);
  Ids scalars = assigned_in(program.body);
  std::erase_if(scalars, [&](std::int64_t id) {
    const Variable& variable = program.variables[id];
    return variable.rank() > 0 || variable.live_out || exposed.contains(id) ||
           counters.contains(id);
  });
  return scalars;
}

std::vector<Block> split_into_spans(const Block& block, const std::set<std::int64_t>& scalars) {
  // Going backwards, `live` holds the scalars that later nodes expect from earlier ones.
  std::vector<Block> spans;
  Ids live;
  for (const Node& node : llvm::reverse(block)) {
    if (live.empty()) spans.emplace_back();
    spans.back().push_back(node);
    if (has_loop(node)) continue;
    Ids defined;
    Ids exposed;
    find_exposed({node}, defined, false, exposed);
    for (const std::int64_t id : defined) live.erase(id);
    for (const std::int64_t id : exposed)
      if (scalars.contains(id)) live.insert(id);
  }
  for (Block& span : spans) std::ranges::reverse(span);
  std::ranges::reverse(spans);
  return spans;
}

std::set<std::int64_t> find_lasting_counters(const Program& program) {
  const Ids exposed = exposed_reads(program.body, true);
  Ids counters = counters_of(program.body);
  std::erase_if(counters, [&](std::int64_t id) {
    return !program.variables[id].live_out && !exposed.contains(id);
  });
  return counters;
}

}  // namespace toroid
