#include "model/lower.h"

#include <algorithm>

namespace toroid {
namespace {

/// The instances that may reach a part of a statement, and whether all of them do.
struct Reach {
  Scope scope;
  bool is_certain = true;
};

bool always_loads(const ExprPtr& expr, const ExprPtr& load) {
  if (same(expr, load)) return true;
  const bool is_lazy = expr->op == Op::Select || expr->op == Op::And || expr->op == Op::Or;
  return std::any_of(expr->operands.begin(),
                     is_lazy ? expr->operands.begin() + 1 : expr->operands.end(),
                     [&](const ExprPtr& operand) { return always_loads(operand, load); });
}

/// `if (x < m) m = x;` and `if (c) y = a; else y = b;` as single assignments.
std::optional<Node> as_selection(const Node& branch) {
  const auto is_single = [](const Block& block) {
    return block.size() == 1 && block[0].kind == Node::Kind::Assign;
  };
  if (branch.kind != Node::Kind::If || !is_single(branch.body)) return {};
  const ExprPtr& target = branch.body[0].target;
  ExprPtr other;
  if (branch.otherwise.empty() && always_loads(branch.condition, target)) other = target;
  if (is_single(branch.otherwise) && same(branch.otherwise[0].target, target))
    other = branch.otherwise[0].value;
  if (!other) return {};
  return assignment(
      branch.location, target,
      make(Op::Select, target->type, {branch.condition, branch.body[0].value, other}));
}

/// Marks the multiply-adds once, so that every copy of the statement treats them alike.
ExprPtr with_multiply_add(const ExprPtr& expr) {
  if ((expr->op != Op::Add && expr->op != Op::Subtract) || !is_float_or_double(expr->type))
    return expr;
  const ExprPtr& left = expr->operands[0];
  const ExprPtr& right = expr->operands[1];
  const bool adds = expr->op == Op::Add;
  if (left->op == Op::Multiply)
    return make(adds ? Op::MultiplyAdd : Op::MultiplySubtract, expr->type,
                {left->operands[0], left->operands[1], right});
  if (right->op == Op::Multiply)
    return make(adds ? Op::MultiplyAdd : Op::SubtractProduct, expr->type,
                {right->operands[0], right->operands[1], left});
  return expr;
}

class Lowering {
 public:
  Lowering(Statement& statement, const std::set<std::int64_t>& locals, const Scop& scop,
           AffineReader& reader)
      : statement_(&statement), locals_(&locals), scop_(&scop), reader_(&reader) {}

  Block block(const Block& nodes, const Reach& reach) {
    Block result;
    for (const Node& original : nodes) {
      Node node = as_selection(original).value_or(original);
      location_ = node.location;
      if (node.value) node.value = expression(node.value, reach);
      if (node.kind == Node::Kind::If) {
        const auto [taken, other] = branches(node.condition, reach);
        node.condition = expression(node.condition, reach);
        node.body = block(node.body, taken);
        node.otherwise = block(node.otherwise, other);
      } else {
        node.target = access(*node.target, reach, true);
      }
      if (node.kind == Node::Kind::For) {
        node.condition = expression(node.condition, reach);
        node.body = block(node.body, {reach.scope, false});
      }
      result.push_back(std::move(node));
    }
    return result;
  }

 private:
  std::pair<Reach, Reach> branches(const ExprPtr& condition, const Reach& reach) {
    const Outcomes test = reader_->outcomes(condition, reach.scope);
    const auto part = [&](const isl::set& subset) {
      return Reach{{reach.scope.domain.intersect(subset).coalesce(), reach.scope.counters},
                   reach.is_certain && test.is_exact};
    };
    return {part(test.may_hold), part(test.may_fail)};
  }

  ExprPtr expression(const ExprPtr& expr, const Reach& reach) {
    const std::vector<ExprPtr>& parts = expr->operands;
    const bool is_counter =
        expr->op == Op::Load && std::ranges::count(reach.scope.counters, expr->id) > 0;
    if (is_counter || expr->op == Op::Outside)
      if (const auto function = reader_->value(expr, reach.scope))
        return cast(expr->type, add_affine(*statement_, *function));
    if (expr->op == Op::Load) return access(*expr, reach, false);
    if (expr->op != Op::Select && expr->op != Op::And && expr->op != Op::Or)
      return with_multiply_add(
          map_operands(expr, [&](const ExprPtr& part) { return expression(part, reach); }));

    const bool guards_memory = std::any_of(parts.begin() + 1, parts.end(), [](const ExprPtr& part) {
      return any_node(
          part, [](const Expr& node) { return node.op == Op::Load && !node.operands.empty(); });
    });
    const auto [taken, other] = guards_memory ? branches(parts[0], reach) : std::pair(reach, reach);
    std::vector operands{expression(parts[0], reach),
                         expression(parts[1], expr->op == Op::Or ? other : taken)};
    if (expr->op == Op::Select) operands.push_back(expression(parts[2], other));
    return make(expr->op, expr->type, operands);
  }

  ExprPtr access(const Expr& load, const Reach& reach, bool is_write) {
    if (locals_->contains(load.id)) return make(Op::Local, load.type, {}, load.id);
    const Variable& variable = scop_->variables[load.id];
    const isl::set domain = poly::named(reach.scope.domain, statement_->name);
    isl::map relation = poly::graph(domain, {});
    std::vector<ExprPtr> subscripts;
    bool is_exact = reach.is_certain;

    for (int position = 0; position < variable.rank(); ++position) {
      const auto function = reader_->value(load.operands[position], reach.scope);
      const std::optional<std::int64_t> extent = variable.dimensions[position].extent;
      if (!function && !extent)
        throw Refusal{
            location_,
            "a subscript of '" + variable.name +
                "' is not affine, and the array's size is not known",
            "make it a sum of loop counters and sizes, or give the array a constant size"};
      subscripts.push_back(function ? add_affine(*statement_, *function)
                                    : expression(load.operands[position], reach));
      isl::map index =
          function
              ? poly::graph(domain, {statement_->affine.back()})
              : isl::manage(isl_map_add_dims(poly::graph(domain, {}).release(), isl_dim_out, 1));
      if (extent) index = bounded(index, *extent, variable, function.has_value());
      relation = isl::manage(isl_map_flat_range_product(relation.release(), index.release()));
      is_exact = is_exact && function;
    }
    const Access made{static_cast<int>(load.id), false,
                      element_relation(variable, relation.coalesce()), reach.is_certain};
    if (!is_write || !is_exact) statement_->accesses.push_back(made);
    if (is_write)
      statement_->accesses.push_back({made.variable, true, made.relation, made.is_certain});
    return make(Op::Load, load.type, subscripts, std::ssize(statement_->accesses) - 1);
  }

  /// An affine subscript is taken as written, since some programs step outside a row on purpose.
  /// In the region's own arrays that would not reach the next row, so there it is assumed away.
  isl::map bounded(const isl::map& index, std::int64_t extent, const Variable& variable,
                   bool is_affine) {
    const isl::set valid(index.ctx(), "{ [x] : 0 <= x < " + std::to_string(extent) + " }");
    if (!is_affine) return index.intersect_range(valid);
    if (variable.is_temporary())
      reader_->assume_never(isl::manage(isl_set_reset_tuple_id(
                                index.intersect_range(valid.complement()).domain().release())),
                            "the subscripts of '" + variable.name + "' are within its bounds");
    return index;
  }

  Statement* statement_;
  const std::set<std::int64_t>* locals_;
  const Scop* scop_;
  AffineReader* reader_;
  Location location_;
};

}  // namespace

void lower_body(Statement& statement, const Block& span, const Scope& scope,
                const std::set<std::int64_t>& locals, const Scop& scop, AffineReader& reader) {
  statement.body = Lowering(statement, locals, scop, reader).block(span, {scope});
  reader.commit(scope.domain, statement.location);
}

}  // namespace toroid
