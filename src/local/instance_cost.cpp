#include "local/instance_cost.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/graph.h"
#include "local/calls.h"
#include "local/locality.h"

namespace toroid {
namespace {

// Nanoseconds for one operation on 8 bytes, on a core of about 3 GHz with 256-bit vectors or wider.
constexpr double kScalarOperation = 0.25;
constexpr double kVectorOperation = 0.04;
constexpr double kTileOperation = 0.008;
/// In nanoseconds for 8 bytes, since it never vectorises.
constexpr double kLibraryCall = 4;
// In operations. Scalar code waits for each floating-point result, but hardly for an integer.
constexpr double kDivision = 8;
constexpr double kScalarInteger = 0.25;
/// A recurrence waits for its last result. In the strips of a wavefront, about this many overlap.
constexpr double kRowsInFlight = 3;
/// The iterations that a loop with bounds in the data is taken to have.
constexpr double kUnknownIterations = 8;

/// Gives equal numbers to a statement's expressions that have equal values, as a compiler does.
class ValueNumbers {
 public:
  explicit ValueNumbers(const Statement& statement) : statement_(&statement) {}

  std::size_t of(const Expr& expr) {
    if (const auto known = by_node_.find(&expr); known != by_node_.end()) return known->second;
    // A store is work of its own, though it names the same element as a load.
    const bool is_store = expr.op == Op::Load && statement_->accesses[expr.id].is_write;
    std::vector<std::int64_t> key{is_store ? 1 : 0, static_cast<std::int64_t>(expr.op),
                                  static_cast<std::int64_t>(expr.type),
                                  subject_of(*statement_, expr)};
    for (const ExprPtr& operand : expr.operands)
      key.push_back(static_cast<std::int64_t>(of(*operand)));
    return by_node_[&expr] =
               by_value_.try_emplace({std::move(key), expr.text}, by_value_.size()).first->second;
  }

 private:
  const Statement* statement_;
  std::map<const Expr*, std::size_t> by_node_;
  std::map<std::pair<std::vector<std::int64_t>, std::string>, std::size_t> by_value_;
};

double operation_cost(const Expr& expr, Pace pace, bool inlines_extremes = false) {
  if (expr.operands.empty() || expr.op == Op::Cast) return 0;
  const double width = size_in_bytes(expr.type) / 8.0;
  const bool is_call = expr.op == Op::Call && !is_absolute_value(expr);
  const bool is_inline = inlines_extremes && is_extreme_call(expr);
  if (is_call && !is_inline && !expr.text.starts_with("sqrt")) return width * kLibraryCall;
  const double unit = pace == Pace::Scalar
                          ? kScalarOperation
                          : width * (pace == Pace::Vector ? kVectorOperation : kTileOperation);
  if (is_call || expr.op == Op::Divide) return kDivision * unit;
  // Six real operations, where a sum has two.
  if (expr.op == Op::Multiply && is_complex(expr.type)) return 3 * unit;
  return pace == Pace::Scalar && is_integer(expr.type) ? kScalarInteger * unit : unit;
}

using ExprCost = std::function<double(const Expr&)>;

double block_cost(const Block& block, const ExprCost& cost_of) {
  double nanoseconds = 0;
  for (const Node& node : block) {
    for (const ExprPtr& root : {node.target, node.value, node.condition})
      if (root) for_each_node(root, [&](const Expr& expr) { nanoseconds += cost_of(expr); });
    nanoseconds +=
        (node.kind == Node::Kind::For ? kUnknownIterations : 1) * block_cost(node.body, cost_of) +
        block_cost(node.otherwise, cost_of);
  }
  return nanoseconds;
}

/// Each value is computed once.
double statement_cost(const Statement& statement, const ExprCost& cost_of) {
  ValueNumbers numbers(statement);
  std::set<std::size_t> computed;
  return block_cost(statement.body, [&](const Expr& expr) {
    return computed.insert(numbers.of(expr)).second ? cost_of(expr) : 0;
  });
}

/// For each array, how many of its elements an instance moves to or from memory. An array streams
/// if no tile uses an element twice: it moves with every loop, or the loop along which it stays is
/// outermost and not tiled.
std::map<int, long> streamed_elements(const Scop& scop, const Phase& phase, int statement,
                                      Pace pace) {
  const Statement& own = scop.statements[statement];
  std::vector<int> loops = free_loops(scop, statement, phase.depth);
  if (phase.kind == Phase::Kind::Serial && pace != Pace::RegisterTile && loops.size() > 2)
    loops.erase(loops.begin());
  ValueNumbers numbers(own);
  // A stream is an array's part with given values of the subscripts that stay. A write brings
  // its element in and takes it out again.
  std::set<std::tuple<int, std::vector<std::size_t>, bool>> streams;
  for_each_load(own, [&](const Expr& load) {
    const auto moves = [&](const ExprPtr& subscript, int level) {
      return varies_with(scop, own, subscript, level) &&
             (subscript->op != Op::Affine || !own.affine[subscript->id].involves_locals());
    };
    for (const int level : loops)
      if (std::ranges::none_of(load.operands,
                               [&](const ExprPtr& subscript) { return moves(subscript, level); }))
        return;
    std::vector<std::size_t> part;
    for (const ExprPtr& subscript : load.operands)
      if (std::ranges::none_of(loops, [&](int level) { return moves(subscript, level); }))
        part.push_back(numbers.of(*subscript));
    const Access& access = own.accesses[load.id];
    for (const bool goes_out : {false, access.is_write})
      streams.emplace(access.variable, part, goes_out);
  });
  std::map<int, long> counts;
  for (const auto& stream : streams) ++counts[std::get<0>(stream)];
  return counts;
}

/// For each loop, by its position, the most streams of each array that a statement in it has had.
using CachedStreams = std::map<int, std::map<int, long>>;

/// What earlier statements in the same innermost loop have moved is in the cache.
double uncached_bytes(const Scop& scop, const Statement& statement,
                      const std::map<int, long>& streams, CachedStreams& cached) {
  if (statement.loops.empty()) return 0;
  long bytes = 0;
  for (const auto& [variable, count] : streams) {
    bytes += std::max(0L, count - cached[statement.loops.back().position][variable]) *
             size_in_bytes(scop.variables[variable].type);
    for (const Loop& loop : statement.loops)
      cached[loop.position][variable] = std::max(cached[loop.position][variable], count);
  }
  return static_cast<double>(bytes);
}

std::optional<Strip> strip_of(const Kernel& kernel, int statement) {
  for (const Task& task : llvm::make_second_range(kernel.tasks))
    if (task.statement == statement && task.strip) return task.strip;
  return {};
}

/// Whether `statement` runs as a register tile or in lanes, which have code of their own for its
/// last operation.
bool has_own_update(const Kernel& kernel, int statement) {
  return llvm::any_of(llvm::make_second_range(kernel.tasks), [&](const Task& task) {
    return task.statement == statement && (task.contraction || task.reduction);
  });
}

double nanoseconds_at(Pace pace, const Scop& scop, const Kernel& kernel, int position) {
  const Statement& statement = scop.statements[position];
  const std::optional<Strip> strip = strip_of(kernel, position);
  const int innermost = strip ? strip->level : statement.depth() - 1;
  const bool inlines_all = pace == Pace::Vector && can_inline_extremes(statement);
  const Expr* last =
      has_own_update(kernel, position) ? statement.body.front().value.get() : nullptr;
  const double nanoseconds = statement_cost(statement, [&](const Expr& expr) {
    const bool takes_lanes_singly =
        pace == Pace::Vector && expr.op == Op::Load &&
        stride_of(scop, statement, expr, innermost) == Stride::Scattered;
    return takes_lanes_singly ? kScalarOperation
                              : operation_cost(expr, pace, inlines_all || &expr == last);
  });
  return std::max(kTileOperation,
                  nanoseconds / (pace == Pace::Scalar && strip ? kRowsInFlight : 1));
}

}  // namespace

bool has_clock(const Statement& statement, const Phase& phase) {
  if (phase.depth != 1 || statement.depth() < 3) return false;
  const std::vector<isl::aff> counters = poly::counters_of(statement.domain);
  return poly::graph(statement.domain, {counters.begin() + 1, counters.end()}).is_injective();
}

double scalar_nanoseconds(const Statement& statement) {
  return statement_cost(statement,
                        [](const Expr& expr) { return operation_cost(expr, Pace::Scalar); });
}

std::map<int, InstanceCost> instance_costs(const Scop& scop, const Phase& phase,
                                           const Kernel& kernel) {
  std::map<int, InstanceCost> costs;
  CachedStreams cached;
  for (const int statement : phase.statements) {
    const Statement& own = scop.statements[statement];
    // Vectors help neither a statement with a loop of its own, nor the iterations of one tick,
    // which lie across the rows of their arrays.
    const Pace pace = std::ranges::any_of(own.body, has_loop) || has_clock(own, phase)
                          ? Pace::Scalar
                          : kernel.paces.at(statement);
    costs[statement] = {
        nanoseconds_at(pace, scop, kernel, statement),
        uncached_bytes(scop, own, streamed_elements(scop, phase, statement, pace), cached), pace};
  }
  return costs;
}

}  // namespace toroid
