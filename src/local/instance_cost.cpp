#include "local/instance_cost.h"

#include <algorithm>

#include "mapping/unknowns.h"

namespace toroid {
namespace {

// Nanoseconds for one operation on 8 bytes, on a core of about 3 GHz with 256-bit vectors or wider.
constexpr double kScalarOperation = 0.25;
constexpr double kVectorOperation = 0.04;
constexpr double kTileOperation = 0.008;
constexpr double kDivision = 8;     // In operations.
constexpr double kLibraryCall = 4;  // In nanoseconds, since it never vectorises.
/// The iterations that a loop with bounds in the data is taken to have.
constexpr double kUnknownIterations = 8;

double block_cost(const Block& block, Pace pace) {
  double nanoseconds = 0;
  for (const Node& node : block) {
    for (const ExprPtr& root : {node.target, node.value, node.condition}) {
      if (!root) continue;
      for_each_node(root, [&](const Expr& expr) {
        if (expr.operands.empty() || expr.op == Op::Cast) return;
        const double width = size_in_bytes(expr.type) / 8.0;
        const double unit = pace == Pace::Scalar ? kScalarOperation
                                                 : width * (pace == Pace::Vector ? kVectorOperation
                                                                                 : kTileOperation);
        const bool is_call = expr.op == Op::Call && !expr.text.starts_with("fabs");
        if (is_call && !expr.text.starts_with("sqrt"))
          nanoseconds += kLibraryCall;
        else
          nanoseconds += unit * (is_call || expr.op == Op::Divide ? kDivision : 1);
      });
    }
    nanoseconds +=
        (node.kind == Node::Kind::For ? kUnknownIterations : 1) * block_cost(node.body, pace) +
        block_cost(node.otherwise, pace);
  }
  return nanoseconds;
}

}  // namespace

InstanceCost instance_cost(const Scop& scop, const Phase& phase, int statement, Pace pace) {
  const Statement& own = scop.statements[statement];
  InstanceCost cost{std::max(block_cost(own.body, pace), kTileOperation), 0};
  // An array streams if no tile uses an element twice: it moves with every loop, or the loop along
  // which it stays is outermost and not tiled.
  std::vector<int> loops = free_loops(scop, statement, phase.depth);
  if (phase.kind == Phase::Kind::Serial && pace != Pace::RegisterTile && loops.size() > 2)
    loops.erase(loops.begin());
  std::map<int, int> passes;
  for_each_load(own, [&](const Expr& load) {
    const Access& access = own.accesses[load.id];
    const bool streams = std::ranges::all_of(loops, [&](int level) {
      return std::ranges::any_of(load.operands, [&](const ExprPtr& subscript) {
        return varies_with(scop, own, subscript, level) &&
               (subscript->op != Op::Affine || !own.affine[subscript->id].involves_locals());
      });
    });
    if (streams)
      passes[access.variable] = std::max(passes[access.variable], access.is_write ? 2 : 1);
  });
  for (const auto& [variable, count] : passes)
    cost.bytes += count * size_in_bytes(scop.variables[variable].type);
  return cost;
}

}  // namespace toroid
