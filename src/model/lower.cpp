#include "model/lower.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "model/logical_updates.h"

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

bool has_rows(const Variable& variable) {
  return std::ranges::any_of(variable.dimensions, [](const Dimension& dimension) {
    return dimension.pointer_offset.has_value();
  });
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

/// `t = x; a = f(t);` as `a = f(x);`, since only a single assignment can be a contraction or run in
/// vector lanes. Each x must be pure, and computed by f whatever its conditions.
Block without_locals(const Block& body) {
  constexpr int kMostNodes = 64;
  const auto is_local = [](const Expr& node) { return node.op == Op::Local; };
  Node update = body.back();
  if (update.kind != Node::Kind::Assign || any_node(update.target, is_local)) return body;
  for (const Node& earlier : llvm::drop_begin(llvm::reverse(body))) {
    if (earlier.kind != Node::Kind::Assign || !is_local(*earlier.target) ||
        !is_total(earlier.value) || !always_loads(update.value, earlier.target))
      return body;
    update.value = rewrite(update.value, [&](const ExprPtr& node) {
      return same(node, earlier.target) ? earlier.value : node;
    });
    if (node_count(update.value, kMostNodes) == kMostNodes) return body;
  }
  return {update};
}

class Lowering {
 public:
  Lowering(Statement& statement, const std::set<std::int64_t>& locals,
           const LoweringContext& context)
      : statement_(&statement),
        locals_(&locals),
        scop_(context.scop),
        reader_(context.reader),
        subscripts_(context.subscripts),
        sees_flags_(context.sees_flags) {}

  Block block(const Block& nodes, const Reach& reach) {
    Block result;
    for (const Node& original : nodes) {
      if (const std::optional<Check> check = as_check(scop_->variables, original)) {
        assume_passes(*check, reach.scope, *reader_);
        llvm::append_range(result, block(check->rest, reach));
        continue;
      }
      if (original.target)
        if (const auto& failure = scop_->variables[original.target->id].failure)
          throw Refusal(*failure);
      Node node = as_selection(original).value_or(original);
      location_ = node.location;
      if (node.target) check_subscripts_of_write(node, reach.scope);
      if (node.value) node.value = assigned_value(node, reach);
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
  /// Where an array's size is not known, a write may have a subscript that is data only if it
  /// counts or sums integers, as a histogram does.
  void check_subscripts_of_write(const Node& node, const Scope& scope) {
    const Variable& variable = scop_->variables[node.target->id];
    for (int position = 0; position < variable.rank(); ++position) {
      const ExprPtr& subscript = node.target->operands[position];
      if (variable.dimensions[position].extent || reader_->value(subscript, scope)) continue;
      std::string index;
      for_each_node(subscript, [&](const Expr& part) {
        if (index.empty() && part.op == Op::Load && !part.operands.empty())
          index = scop_->variables[part.id].name;
      });
      if (index.empty())
        throw Refusal{location_,
                      "'" + variable.name + "' is written at a subscript that is not affine",
                      "make it a sum of loop counters and sizes"};
      if (!is_integer(variable.type) || !always_loads(node.value, node.target))
        throw indexed_write(location_, variable.name, index);
    }
  }

  ExprPtr assigned_value(const Node& node, const Reach& reach) {
    const std::optional<LogicalUpdate> update = find_logical_update(node);
    if (!update || (update->is_lazy && !can_read_ahead(update->term, reach.scope)))
      return expression(node.value, reach);
    const ExprPtr term =
        update->is_lazy ? read_ahead(update->term, reach.scope) : expression(update->term, reach);
    return cast(node.target->type,
                make(update->op, Type::Bool, {term, expression(update->old, reach)}));
  }

  /// Lowers a term that is to be computed even where the program skips it.
  ExprPtr read_ahead(const ExprPtr& term, const Scope& scope) {
    for_each_node(term, [&](const Expr& part) {
      if (part.op == Op::Load && !part.operands.empty())
        scop_->variables[part.id].is_read_ahead = true;
    });
    scop_->needs_traps_off = scop_->needs_traps_off || may_raise(term);
    return with_wrapping(expression(term, {scope, false}));
  }

  /// The guard can check that a box of elements exists, but not where a pointer to a row leads.
  bool can_read_ahead(const ExprPtr& term, const Scope& scope) {
    if (sees_flags_ && may_raise(term)) return false;
    return is_total(term) && !any_node(term, [&](const Expr& node) {
             return node.op == Op::Load &&
                    (has_rows(scop_->variables[node.id]) ||
                     !std::ranges::all_of(node.operands, [&](const ExprPtr& subscript) {
                       return reader_->value(subscript, scope).has_value();
                     }));
           });
  }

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
    bool exists = reach.is_certain;

    for (int position = 0; position < variable.rank(); ++position) {
      const auto function = reader_->value(load.operands[position], reach.scope);
      const std::optional<std::int64_t> extent = variable.dimensions[position].extent;
      subscripts.push_back(function ? add_affine(*statement_, *function)
                                    : expression(load.operands[position], reach));
      isl::map index =
          function
              ? poly::graph(domain, {statement_->affine[subscripts.back()->id]})
              : isl::manage(isl_map_add_dims(poly::graph(domain, {}).release(), isl_dim_out, 1));
      if (extent) {
        index = bounded(index, *extent, variable, function.has_value());
      } else if (!function) {
        index = index.intersect_range(inspected_range(load, position, reach.scope, is_write));
        // What lies between two elements of a vector exists. In a matrix, the corners may not.
        exists = variable.rank() == 1;
      }
      relation = isl::manage(isl_map_flat_range_product(relation.release(), index.release()));
      is_exact = is_exact && function;
    }
    const Access made{static_cast<int>(load.id), false,
                      element_relation(variable, relation.coalesce()), exists};
    if (!is_write || !is_exact) statement_->accesses.push_back(made);
    if (is_write)
      statement_->accesses.push_back({made.variable, true, made.relation, made.is_certain});
    return make(Op::Load, load.type, subscripts, std::ssize(statement_->accesses) - 1);
  }

  /// { [x] : least <= x <= greatest }, for the values that a subscript takes in this call.
  isl::set inspected_range(const Expr& load, int position, const Scope& scope, bool is_write) {
    const Variable& variable = scop_->variables[load.id];
    const std::string subject =
        (variable.rank() == 1 ? "a subscript" : "subscript " + std::to_string(position + 1)) +
        " of '" + variable.name + "'";
    if (has_rows(variable) || variable.is_temporary())
      throw Refusal{
          location_,
          subject + " is not affine, and the array is not one block of the program's memory",
          "store the array flat, or give it a constant size"};
    const Extremes extremes = subscripts_->observe(load, load.operands[position], subject, load.id);
    const Scope line{poly::universe(scope.domain.ctx(), 1), {}};
    const auto limits = [&](const Scope& where) {
      const isl::pw_aff least = reader_->parameter(extremes.least, variable.name + "_least", where);
      return std::pair(least,
                       reader_->parameter(extremes.greatest, variable.name + "_greatest", where));
    };
    if (const auto [least, greatest] = limits(scope); is_write)
      reader_->assume_never(scope.domain.intersect(greatest.ge_set(least.add_constant(kMaxBins))),
                            subject + " spans at most " + std::to_string(kMaxBins) + " values");
    const auto [least, greatest] = limits(line);
    const isl::pw_aff element = poly::variable(line.domain, 0);
    return element.ge_set(least).intersect(element.le_set(greatest));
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
  Scop* scop_;
  AffineReader* reader_;
  Inspection* subscripts_;
  bool sees_flags_;
  Location location_;
};

}  // namespace

void lower_body(Statement& statement, const Block& span, const Scope& scope,
                const std::set<std::int64_t>& locals, const LoweringContext& context) {
  statement.body = Lowering(statement, locals, context).block(span, {scope});
  if (statement.body.size() > 1) statement.body = without_locals(statement.body);
  context.reader->commit(scope.domain, statement.location);
}

void assume_passes(const Check& check, const Scope& scope, AffineReader& reader) {
  const Outcomes test = reader.outcomes(check.passes, scope);
  if (!test.is_exact) throw Refusal(check.refusal);
  reader.assume_never(scope.domain.intersect(test.may_fail), "the program's own check passes");
}

Refusal indexed_write(const Location& location, const std::string& array,
                      const std::string& index) {
  return {location,
          "'" + array + "' is written through the index array '" + index +
              "', so two iterations may write the same element",
          "loop over the elements that are written, and read through an index array instead"};
}

}  // namespace toroid
