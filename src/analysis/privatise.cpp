#include "analysis/privatise.h"

#include <algorithm>
#include <utility>

#include "analysis/dependences.h"
#include "analysis/graph.h"

namespace toroid {
namespace {

/// Statements that pass values of one variable to each other.
struct Web {
  Group statements;
  /// The number of loops that no value crosses.
  int depth = 0;
};

class Privatiser {
 public:
  explicit Privatiser(Scop& scop) : scop_(&scop) {}

  Dataflows run() {
    for (const auto& [variable, users] : users_by_variable(*scop_, all_statements(*scop_)))
      if (is_written(*scop_, variable)) split(variable, users);
    std::erase_if(scop_->statements,
                  [](const Statement& statement) { return statement.domain.is_empty(); });
    for (const Statement& copy : copies_) {
      insert_statement(*scop_, copy);
      for (const Access& access : copy.accesses) flows_.erase(access.variable);
    }
    // A scalar that brings no value in and takes none out need not exist at the call site.
    for (int variable = 0; std::cmp_less(variable, scop_->variables.size()); ++variable)
      if (Variable& scalar = scop_->variables[variable];
          scalar.rank() == 0 && !scalar.live_out && is_written(*scop_, variable))
        scalar.address.clear();
    return flows_;
  }

 private:
  Dataflow flow_of(int variable) {
    if (!flows_.contains(variable)) flows_.emplace(variable, find_dataflow(*scop_, variable));
    return flows_.at(variable);
  }

  void split(int variable, const Group& users) {
    const Dataflow flow = flow_of(variable);
    const bool writes_once = is_written_once(*scop_, variable);
    if (common_depth(*scop_, users) > 0 && !writes_once &&
        assume_away(flow.live_in.domain(), users))
      return split(variable, users);
    const std::vector<Edge> edges = as_edges(*scop_, flow.pairs);
    Group exposed;
    if (!scop_->variables[variable].is_temporary())
      for (const isl::set& readers : poly::members(flow.live_in.domain()))
        exposed = united(exposed, {statement_of(*scop_, readers)});
    scop_->variables[variable].live_out |= !exposed.empty();
    if (writes_once) return;

    // Those of the whole variable, before any web leaves it.
    std::optional<isl::union_map> last;
    for (const Group& statements : connected_components(users, edges)) {
      Web web{statements, common_depth(*scop_, statements)};
      for (int level = web.depth - 1; level >= 0; --level)
        if (!is_parallel(edges_within(edges, statements, level), level)) web.depth = level;
      if (web.depth <= scop_->variables[variable].private_depth ||
          std::ranges::any_of(exposed, [&](int reader) { return contains(statements, reader); }) ||
          !frees_a_loop(variable, web))
        continue;
      if (!last)
        last = scop_->variables[variable].live_out ? last_writes(*scop_, variable)
                                                   : isl::union_map::empty(scop_->context.ctx());
      make_private(variable, web, *last);
    }
  }

  /// A scratch table is often read before it is written only if some size is negative. Returns
  /// whether it has assumed that such sizes are not, which leaves no `readers`.
  bool assume_away(const isl::union_set& readers, const Group& users) {
    const isl::set point = poly::universe(scop_->context.ctx(), 0);
    const auto not_negative = [&](const std::vector<std::string>& names) {
      isl::set sizes = point;
      for (const std::string& name : names)
        sizes = sizes.intersect(
            isl::pw_aff(poly::parameter(point, name)).ge_set(poly::constant(point, 0)));
      return sizes.params();
    };
    const auto suffice = [&](const std::vector<std::string>& names) {
      return readers.intersect_params(not_negative(names)).is_empty();
    };
    std::vector<std::string> names;
    names.reserve(scop_->parameters.size());
    for (const Parameter& parameter : scop_->parameters) names.push_back(parameter.name);
    if (readers.is_empty() || !suffice(names)) return false;
    for (const Parameter& parameter : scop_->parameters) {
      std::vector<std::string> others = names;
      std::erase(others, parameter.name);
      if (suffice(others)) names = others;
    }
    for (const std::string& name : names)
      scop_->assumptions.push_back({scop_->statements[users.front()].location,
                                    "'" + name + "' is not negative",
                                    not_negative({name}).complement()});
    for (Statement& statement : scop_->statements)
      restrict_to(statement, statement.domain.intersect_params(not_negative(names)));
    flows_.clear();
    return true;
  }

  /// A private array pays only if some loop reuses it and would be parallel without that.
  bool frees_a_loop(int variable, const Web& web) {
    if (scop_->variables[variable].rank() == 0) return true;
    const isl::union_map writes = accesses_of(*scop_, true, variable);
    const std::vector<Edge> reuse = as_edges(*scop_, writes.apply_range(writes.reverse()));
    if (!all_flow_) {
      isl::union_map pairs = isl::union_map::empty(writes.ctx());
      for (const auto& [other, users] : users_by_variable(*scop_, all_statements(*scop_)))
        poly::add_to(pairs, flow_of(other).pairs);
      all_flow_ = as_edges(*scop_, pairs);
    }
    for (int level = 0; level < web.depth; ++level) {
      const Group loop =
          in_same_loop(*scop_, all_statements(*scop_), web.statements.front(), level);
      if (!is_parallel(edges_within(reuse, web.statements, level), level) &&
          is_parallel(edges_within(*all_flow_, loop, level), level))
        return true;
    }
    return false;
  }

  void make_private(int variable, const Web& web, const isl::union_map& last) {
    flows_.erase(variable);
    Statement& first = scop_->statements[web.statements.front()];
    // A lone assignment that nothing reads matters only where it is the last one.
    if (web.statements.size() == 1 && first.accesses.size() == 1 && first.body.size() == 1) {
      restrict_to(first, last.domain().extract_set(first.domain.space()));
      return;
    }
    Variable copy = scop_->variables[variable];
    copy.address.clear();
    copy.by_name.clear();
    copy.live_out = false;
    copy.private_depth = web.depth;
    const int own = add_variable(*scop_, copy);
    for (const int member : web.statements) {
      const Statement& statement = scop_->statements[member];
      for_each_load(statement, [&](const Expr& load) {
        const Access& access = statement.accesses[load.id];
        if (!access.is_write || access.variable != variable) return;
        const isl::set finals =
            last.intersect(access.relation).domain().extract_set(statement.domain.space());
        if (!finals.is_empty()) copy_out(statement, load, finals.coalesce(), own);
      });
    }
    redirect(*scop_, web.statements, variable, own);
  }

  void copy_out(const Statement& writer, const Expr& target, const isl::set& finals, int own) {
    const Access& write = writer.accesses[target.id];
    const int serial = static_cast<int>(copies_.size()) + 1;
    Statement copy = writer;
    copy.position += serial % kPositionsPerStatement;
    copy.accesses = {
        write,
        {own, false,
         element_relation(scop_->variables[own],
                          stored_elements(scop_->variables[write.variable], write.relation))}};
    copy.body = {assignment(writer.location, make(Op::Load, target.type, target.operands, 0),
                            make(Op::Load, target.type, target.operands, 1))};
    restrict_to(copy, finals);
    rename(copy, writer.name + "_last" + std::to_string(serial));
    copies_.push_back(copy);
  }

  Scop* scop_;
  Dataflows flows_;
  std::optional<std::vector<Edge>> all_flow_;
  std::vector<Statement> copies_;
};

}  // namespace

Dataflows privatise(Scop& scop) { return Privatiser(scop).run(); }

void expand(Scop& scop, int variable) {
  const int depth = scop.variables[variable].private_depth;
  Variable whole = scop.variables[variable];
  whole.private_depth = 0;
  whole.dimensions.insert(whole.dimensions.begin(), depth, Dimension{integer(0), {}, {}});
  const int shared = add_variable(scop, whole);
  for (Statement& statement : scop.statements) {
    map_expressions(statement.body, [&](const ExprPtr& root) {
      return rewrite(root, [&](const ExprPtr& node) {
        if (node->op != Op::Load || statement.accesses[node->id].variable != variable) return node;
        std::vector<ExprPtr> subscripts;
        subscripts.reserve(depth + node->operands.size());
        for (int level = 0; level < depth; ++level)
          subscripts.push_back(add_affine(statement, poly::variable(statement.domain, level)));
        subscripts.insert(subscripts.end(), node->operands.begin(), node->operands.end());
        return make(Op::Load, node->type, subscripts, node->id);
      });
    });
    for (Access& access : statement.accesses)
      if (access.variable == variable)
        access = {shared, access.is_write,
                  element_relation(scop.variables[shared], access.relation)};
  }
}

}  // namespace toroid
