#include <algorithm>

#include "model/delinearise.h"
#include "model/lower.h"
#include "model/row_lengths.h"
#include "model/simplify.h"
#include "model/spans.h"
#include "model/speculation.h"

namespace toroid {
namespace {

constexpr std::int64_t kTypicalSize = 1000;

/// The runtime refuses larger sizes, so that its own arithmetic cannot overflow.
constexpr int kSizeBits = 48;

[[noreturn]] void refuse_size(const Location& location, const std::string& what, int limit) {
  throw Refusal{location, "the region has more than " + std::to_string(limit) + " " + what,
                "split the region", true};
}

/// The points of `candidates` that come at or after a point of `stops`, in the last dimension.
isl::set from_first_of(const isl::set& stops, const isl::set& candidates, bool counts_down) {
  const int last = poly::dimensions(stops) - 1;
  const isl::map pairs =
      poly::equate_prefix(isl::map::universe(stops.space().map_from_set()), last);
  const isl::map later = isl::manage((counts_down ? isl_map_order_ge : isl_map_order_le)(
      pairs.copy(), isl_dim_in, last, isl_dim_out, last));
  return stops.apply(later).intersect(candidates);
}

class Builder {
 public:
  Builder(Scop& scop, const Program& program)
      : scop_(&scop),
        reader_(scop, assigned_in(program.body)),
        scalars_(find_straight_line_scalars(program)),
        lasting_counters_(find_lasting_counters(program)),
        sees_flags_(program.sees_flags) {}

  void add_block(const Block& block, const Scope& scope) {
    if (scope.domain.is_empty()) return;
    for (const Block& span : split_into_spans(block, scalars_)) {
      const Node& node = span.front();
      const bool is_structure =
          span.size() == 1 && ((node.kind == Node::Kind::If && add_branch(node, scope)) ||
                               (node.kind == Node::Kind::For && add_loop(node, scope)));
      if (!is_structure) add_statement(span, scope);
    }
  }

  void assume_even(const RowLength& length, const Scope& scope) {
    const isl::pw_aff least =
        reader_.parameter(length.extremes.least, length.rows + "_length", scope);
    reader_.assume_never(
        reader_.parameter(length.extremes.greatest, length.rows + "_longest", scope).gt_set(least),
        "the rows of '" + length.rows + "' are equally long");
    reader_.commit(scope.domain, length.location);
  }

  [[nodiscard]] const AffineReader& reader() const { return reader_; }
  [[nodiscard]] const Inspection& subscripts() const { return subscripts_; }

 private:
  int next_position() { return position_ += kPositionsPerStatement; }

  bool add_branch(const Node& branch, const Scope& scope) {
    if (const std::optional<Check> check = as_check(scop_->variables, branch)) {
      assume_passes(*check, scope, reader_);
      reader_.commit(scope.domain, branch.location);
      add_block(check->rest, scope);
      return true;
    }
    const Outcomes test = reader_.outcomes(branch.condition, scope);
    if (!test.is_exact) {
      reader_.discard();
      if (has_loop(branch)) add_guarded_loops(branch, scope);
      return has_loop(branch);
    }
    reader_.commit(scope.domain, branch.location);
    add_block(branch.body, {scope.domain.intersect(test.may_hold).coalesce(), scope.counters});
    add_block(branch.otherwise, {scope.domain.intersect(test.may_fail).coalesce(), scope.counters});
    return true;
  }

  /// `if (data) for (j) S` becomes `flag = data; for (j) if (flag) S`, which keeps the loop affine.
  void add_guarded_loops(const Node& branch, const Scope& scope) {
    const ExprPtr outer = guard_;
    const ExprPtr flag =
        make(Op::Load, Type::Bool, {},
             add_variable(*scop_, {.name = "taken",
                                   .type = Type::Bool,
                                   .live_out = false,
                                   .private_depth = static_cast<int>(loops_.size())}));
    reader_.add_changing(flag->id);
    const auto with_outer = [&](const ExprPtr& test) {
      return outer ? make(Op::And, Type::Bool, {outer, test}) : test;
    };
    guard_ = nullptr;
    add_statement({assignment(branch.location, flag, with_outer(branch.condition))}, scope);
    guard_ = flag;
    add_block(branch.body, scope);
    guard_ = with_outer(make(Op::Not, Type::Bool, {flag}));
    add_block(branch.otherwise, scope);
    guard_ = outer;
  }

  /// The loop runs for { i = first + k * step : k >= 0 }, up to the first i that fails the
  /// condition.
  bool add_loop(const Node& loop, const Scope& outer) {
    if (std::ssize(loops_) == kMaxLoopDepth)
      refuse_size(loop.location, "nested loops", kMaxLoopDepth);
    const auto start = reader_.value(loop.value, outer);
    if (!start) return false;
    reader_.commit(outer.domain, loop.location);

    Scope inner{poly::add_dimensions(outer.domain, 1), outer.counters};
    inner.counters.push_back(loop.target->id);
    const bool counts_down = loop.step < 0;
    const isl::pw_aff counter = poly::variable(inner.domain, static_cast<int>(loops_.size()));
    const isl::pw_aff zero = poly::constant(inner.domain, 0);
    const isl::pw_aff travelled =
        counter.sub(poly::lifted(*start, inner.domain)).scale(counts_down ? -1 : 1);
    const isl::set onwards = inner.domain.intersect(travelled.ge_set(zero)).coalesce();
    const isl::set candidates =
        onwards.intersect(travelled.mod(std::abs(loop.step)).eq_set(zero)).coalesce();

    const Outcomes test = reader_.outcomes(loop.condition, {candidates, inner.counters});
    const isl::set stops = candidates.intersect(test.may_fail);
    const isl::map stops_by_outer = poly::inner_by_outer(stops, 1);
    const isl::set ending = stops_by_outer.domain();
    if (!test.is_exact || ending.is_empty()) {
      reader_.discard();
      return false;
    }
    inner.domain = candidates.intersect(poly::add_dimensions(ending, 1))
                       .subtract(from_first_of(stops, candidates, counts_down))
                       .coalesce();
    // The usual condition is a plain bound, which describes the same set more simply.
    if (const isl::set plain = candidates.intersect(test.may_hold).coalesce();
        plain.is_equal(inner.domain))
      inner.domain = plain;

    const isl::map first_stop = counts_down ? stops_by_outer.lexmax() : stops_by_outer.lexmin();
    const isl::set tested = inner.domain.unite(first_stop.wrap().flatten());
    const Type type = loop.target->type;
    if (size_in_bytes(type) < 4 || type == Type::UInt32) reader_.assume_fits(counter, type, tested);
    if (type == Type::UInt64)
      reader_.assume_fits(counter, type,
                          loop.condition->op == Op::NotEqual ? inner.domain : tested);
    reader_.commit(tested, loop.location);
    reader_.assume_never(outer.domain.subtract(ending), "the loop ends");
    reader_.commit(outer.domain, loop.location);

    loops_.push_back({next_position(), scop_->variables[loop.target->id].name, counts_down});
    add_block(loop.body, inner);
    loops_.pop_back();
    if (lasting_counters_.contains(loop.target->id))
      add_final_value(loop, {ending.coalesce(), outer.counters},
                      first_stop.as_pw_multi_aff().at(0));
    return true;
  }

  void add_final_value(const Node& loop, const Scope& scope, const isl::pw_aff& value) {
    Statement& statement =
        add_statement({assignment(loop.location, loop.target, integer(0))}, scope);
    (guard_ ? statement.body.front().body : statement.body).front().value =
        cast(loop.target->type, add_affine(statement, value));
  }

  Statement& add_statement(const Block& span, const Scope& scope) {
    if (std::ssize(scop_->statements) == kMaxStatements)
      refuse_size(span.front().location, "statements", kMaxStatements);
    const std::string name = "S" + std::to_string(scop_->statements.size() + 1);
    Statement statement{name, span.front().location, loops_, next_position(),
                        poly::named(scope.domain, name)};
    std::set<std::int64_t> locals = scalars_;
    for_each_statement(span, [&](const Node& node) {
      if (node.kind == Node::Kind::For && !lasting_counters_.contains(node.target->id))
        locals.insert(node.target->id);
    });
    // What the statement declares in loops of its own is private to one of its instances at most.
    for (const std::int64_t id : assigned_in(span))
      scop_->variables[id].private_depth =
          std::min(scop_->variables[id].private_depth, statement.depth());
    for (const std::int64_t id : loaded_in(span))
      scop_->variables[id].private_depth =
          std::min(scop_->variables[id].private_depth, statement.depth());
    const Block guarded{{.kind = Node::Kind::If,
                         .location = statement.location,
                         .condition = guard_,
                         .body = span}};
    lower_body(statement, guard_ ? guarded : span, scope, locals,
               {scop_, &reader_, &subscripts_, sees_flags_});
    if (std::ssize(scop_->parameters) > kMaxParameters)
      refuse_size(statement.location, "sizes", kMaxParameters);
    return scop_->statements.emplace_back(statement);
  }

  Scop* scop_;
  AffineReader reader_;
  Inspection subscripts_{"index"};
  std::set<std::int64_t> scalars_;
  std::set<std::int64_t> lasting_counters_;
  bool sees_flags_;
  std::vector<Loop> loops_;
  /// The condition on data under which the statements being added run; null for none.
  ExprPtr guard_;
  int position_ = 0;
};

isl::set parameter_between(isl::ctx context, const std::string& name, std::int64_t low,
                           std::int64_t high) {
  const isl::set point = poly::universe(context, 0);
  const isl::pw_aff value = poly::parameter(point, name);
  return value.ge_set(poly::constant(point, low))
      .intersect(value.le_set(poly::constant(point, high)))
      .params();
}

/// Drops the assumptions that the parameters' types already guarantee.
void settle_assumptions(Scop& scop) {
  isl::set typed = scop.context;
  for (const Parameter& parameter : scop.parameters) {
    const Type type = parameter.value->type;
    const std::int64_t limit =
        1L << std::min(kSizeBits, 8 * size_in_bytes(type) - (is_unsigned(type) ? 0 : 1));
    typed = typed.intersect(
        parameter_between(typed.ctx(), parameter.name, is_unsigned(type) ? 0 : -limit, limit - 1));
  }
  std::vector<Assumption> needed;
  for (const Assumption& assumption : scop.assumptions) {
    const isl::set violation = assumption.violation.intersect(typed);
    if (std::ranges::any_of(
            needed,
            [&](const Assumption& other) { return violation.is_subset(other.violation); }) ||
        violation.is_empty())
      continue;
    if (typed.is_subset(violation))
      throw Refusal{assumption.location,
                    "the analysis needs to assume that " + assumption.claim + ", which is never so",
                    "use signed counters and keep subscripts within their arrays"};
    needed.push_back({assumption.location, assumption.claim, violation.gist(typed)});
  }
  scop.assumptions = needed;
}

/// Subscripts are inspected as the model computes them, which is right only if its rows are even.
Inspector where_rows_are_even(Inspector inspector, const std::vector<RowLength>& lengths) {
  for (const RowLength& length : lengths)
    inspector.program.body = {{.kind = Node::Kind::If,
                               .condition = make(Op::LessEqual, Type::Bool,
                                                 {length.extremes.greatest, length.extremes.least}),
                               .body = inspector.program.body}};
  return inspector;
}

/// Large sizes at which as many statements as possible have work. Subscripts start at 0.
isl::set typical_sizes(const Scop& scop, const std::vector<Extremes>& subscripts) {
  const auto is_first_subscript = [&](const Parameter& parameter) {
    return std::ranges::count(subscripts, parameter.value, &Extremes::least) > 0;
  };
  isl::set allowed = scop.context;
  for (const Statement& statement : scop.statements)
    if (const isl::set busy = allowed.intersect(statement.domain.params()); !busy.is_empty())
      allowed = poly::pieces(busy.coalesce()).front();
  for (const Parameter& parameter : scop.parameters)
    for (const std::int64_t size : {is_first_subscript(parameter) ? 0 : kTypicalSize,
                                    2 * kTypicalSize, kTypicalSize / 2, 1L, 0L})
      if (const isl::set fixed =
              allowed.intersect(parameter_between(allowed.ctx(), parameter.name, size, size));
          !fixed.is_empty()) {
        allowed = fixed;
        break;
      }
  return allowed.sample();
}

}  // namespace

Scop build_scop(isl::ctx context, Program program) {
  propagate_temporaries(program);
  const EvenRows even = even_out_rows(program);
  delinearise(program);
  const isl::set anything = poly::universe(context, 0).params();
  Scop scop{.location = program.location,
            .variables = program.variables,
            .context = anything,
            .typical = anything,
            .residency = program.residency};
  Builder builder(scop, program);
  for (const Variable& variable : scop.variables) {
    if (variable.rank() > kMaxArrayRank)
      refuse_size(scop.location, "subscripts on one array", kMaxArrayRank);
    for (const Dimension& dimension : variable.dimensions)
      if (!variable.is_temporary() && !builder.reader().is_invariant(dimension.stride))
        throw Refusal{scop.location,
                      "the row length of '" + variable.name + "' is not known before the region",
                      "store it in a variable before the region"};
  }
  const Scope outermost{poly::universe(context, 0), {}};
  for (const RowLength& length : even.lengths) builder.assume_even(length, outermost);
  builder.add_block(program.body, outermost);
  if (even.inspector) scop.inspectors.push_back(*even.inspector);
  if (!builder.subscripts().results().empty())
    scop.inspectors.push_back(
        where_rows_are_even(builder.subscripts().inspector(program), even.lengths));
  settle_assumptions(scop);
  scop.typical = typical_sizes(scop, builder.subscripts().results());
  for (Statement& statement : scop.statements)
    statement.typical_extents = typical_extents(scop, statement.domain);
  scop.speculates = !program.sees_flags && gains_from_speculation(scop);
  scop.needs_traps_off = scop.needs_traps_off || scop.speculates;
  return scop;
}

}  // namespace toroid
