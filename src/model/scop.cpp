#include "model/scop.h"

#include <isl/ilp.h>

#include <algorithm>
#include <numeric>

#include "model/names.h"

namespace toroid {

std::vector<std::string> Statement::counters() const {
  std::vector<std::string> names;
  names.reserve(loops.size());
  for (const Loop& loop : loops) names.push_back(loop.counter);
  return names;
}

Group all_statements(const Scop& scop) {
  Group group(scop.statements.size());
  std::iota(group.begin(), group.end(), 0);
  return group;
}

int common_depth(const Scop& scop, const Group& group) {
  const Statement& first = scop.statements[group.front()];
  int depth = first.depth();
  for (const int member : group) {
    const auto differing = std::ranges::mismatch(first.loops, scop.statements[member].loops, {},
                                                 &Loop::position, &Loop::position);
    depth = std::min(depth, static_cast<int>(differing.in1 - first.loops.begin()));
  }
  return depth;
}

Group in_same_loop(const Scop& scop, Group group, int statement, int level) {
  std::erase_if(group, [&](int other) { return common_depth(scop, {statement, other}) <= level; });
  return group;
}

std::vector<Group> children_at(const Scop& scop, const Group& group, int depth) {
  std::vector<Group> children;
  for (const int member : group) {
    if (children.empty() || common_depth(scop, {children.back().back(), member}) <= depth)
      children.emplace_back();
    children.back().push_back(member);
  }
  return children;
}

isl::union_map sequential_order(const Scop& scop, const isl::union_set& instances) {
  int depth = 0;
  for (const Statement& statement : scop.statements) depth = std::max(depth, statement.depth());
  isl::union_map order = isl::union_map::empty(scop.context.ctx());
  for (const Statement& statement : scop.statements) {
    const isl::set& domain = statement.domain;
    if (instances.extract_set(domain.space()).is_empty()) continue;
    std::vector<isl::pw_aff> time;
    for (int level = 0; level < statement.depth(); ++level) {
      const Loop& loop = statement.loops[level];
      time.emplace_back(poly::constant(domain, loop.position));
      time.emplace_back(poly::variable(domain, level).scale(loop.counts_down ? -1 : 1));
    }
    time.emplace_back(poly::constant(domain, statement.position));
    time.resize(2 * depth + 1, poly::constant(domain, 0));
    poly::add_to(order, poly::graph(domain, time));
  }
  return order;
}

std::vector<double> typical_extents(const Scop& scop, const isl::set& instances) {
  const isl::set points = instances.intersect_params(scop.typical);
  std::vector<double> extents;
  for (int level = 0; level < poly::dimensions(points); ++level) {
    const isl::val span = points.dim_max_val(level).sub(points.dim_min_val(level));
    extents.push_back(span.is_int() ? isl_val_get_d(span.get()) + 1 : 1);
  }
  return extents;
}

std::optional<std::vector<isl::pw_aff>> affine_subscripts(const Statement& statement,
                                                          const Expr& load) {
  std::vector<isl::pw_aff> subscripts;
  for (const ExprPtr& subscript : load.operands) {
    if (subscript->op != Op::Affine) return {};
    subscripts.push_back(statement.affine[subscript->id]);
  }
  return subscripts;
}

void for_each_load(const Statement& statement, const std::function<void(const Expr&)>& visit) {
  for_each_statement(statement.body, [&](const Node& node) {
    for (const ExprPtr& root : {node.target, node.value, node.condition})
      if (root)
        for_each_node(root, [&](const Expr& expr) {
          if (expr.op == Op::Load) visit(expr);
        });
  });
}

bool varies_with(const Scop& scop, const Statement& statement, const ExprPtr& expr, int level) {
  return any_node(expr, [&](const Expr& node) {
    if (node.op == Op::Load)
      return level < scop.variables[statement.accesses[node.id].variable].private_depth;
    return node.op == Op::Local ||
           (node.op == Op::Affine && poly::depends_on(statement.affine[node.id], level));
  });
}

isl::map element_relation(const Variable& variable, const isl::map& subscripts) {
  const isl::map wider =
      isl::manage(isl_map_insert_dims(subscripts.copy(), isl_dim_out, 0, variable.private_depth));
  return isl::manage(
      isl_map_set_tuple_name(poly::equate_prefix(wider, variable.private_depth).release(),
                             isl_dim_out, variable.name.c_str()));
}

isl::map stored_elements(const Variable& variable, const isl::map& relation) {
  return isl::manage(isl_map_reset_tuple_id(
      isl_map_project_out(relation.copy(), isl_dim_out, 0, variable.private_depth), isl_dim_out));
}

isl::set touched_elements(const Scop& scop, int variable, bool certain_only) {
  const Variable& own = scop.variables[variable];
  isl::set elements = isl::set::empty(poly::universe(scop.context.ctx(), own.rank()).space());
  for (const Statement& statement : scop.statements)
    for (const Access& access : statement.accesses)
      if (access.variable == variable && (access.is_certain || !certain_only))
        elements = elements.unite(stored_elements(own, access.relation).range());
  return elements;
}

bool surely_exists(const Scop& scop, const Access& access) {
  return access.is_certain || stored_elements(scop.variables[access.variable], access.relation)
                                  .range()
                                  .is_subset(touched_elements(scop, access.variable, true));
}

std::map<int, Group> users_by_variable(const Scop& scop, const Group& group) {
  std::map<int, Group> users;
  for (const int member : group)
    for (const Access& access : scop.statements[member].accesses) {
      Group& known = users[access.variable];
      if (known.empty() || known.back() != member) known.push_back(member);
    }
  return users;
}

bool is_written(const Scop& scop, int variable) {
  return std::ranges::any_of(scop.statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access& access) {
      return access.is_write && access.variable == variable;
    });
  });
}

bool is_passed_by_value(const Scop& scop, int variable) {
  return scop.variables[variable].rank() == 0 && !scop.variables[variable].is_temporary() &&
         !is_written(scop, variable);
}

ExprPtr add_affine(Statement& statement, const isl::pw_aff& function) {
  const isl::pw_aff lifted = poly::lifted(function, statement.domain);
  const std::int64_t position =
      std::ranges::find_if(statement.affine,
                           [&](const isl::pw_aff& known) {
                             return isl_pw_aff_plain_is_equal(known.get(), lifted.get()) ==
                                    isl_bool_true;
                           }) -
      statement.affine.begin();
  if (position == std::ssize(statement.affine)) statement.affine.push_back(lifted);
  return make(Op::Affine, Type::Int64, {}, position);
}

std::int64_t subject_of(const Statement& statement, const Expr& node) {
  return node.op == Op::Load ? statement.accesses[node.id].variable : node.id;
}

void restrict_to(Statement& statement, const isl::set& subset) {
  statement.domain = statement.domain.intersect(subset).coalesce();
  for (Access& access : statement.accesses)
    access.relation = access.relation.intersect_domain(subset).coalesce();
}

void redirect(const Scop& scop, Statement& statement, int access, int variable) {
  Access& own = statement.accesses[access];
  own.relation = element_relation(scop.variables[variable],
                                  stored_elements(scop.variables[own.variable], own.relation));
  own.variable = variable;
}

void redirect(Scop& scop, const Group& group, int from, int to) {
  for (const int member : group) {
    Statement& statement = scop.statements[member];
    for (int access = 0; access < std::ssize(statement.accesses); ++access)
      if (statement.accesses[access].variable == from) redirect(scop, statement, access, to);
  }
}

void rename(Statement& statement, const std::string& name) {
  statement.name = name;
  statement.domain = poly::named(statement.domain, name);
  for (Access& access : statement.accesses)
    access.relation =
        isl::manage(isl_map_set_tuple_name(access.relation.copy(), isl_dim_in, name.c_str()));
  for (isl::pw_aff& function : statement.affine)
    function = poly::lifted(function, statement.domain);
}

void insert_statement(Scop& scop, const Statement& statement) {
  scop.statements.insert(
      std::ranges::upper_bound(scop.statements, statement.position, {}, &Statement::position),
      statement);
}

int add_variable(Scop& scop, Variable variable) {
  Names names;
  for (const Variable& other : scop.variables) names.reserve(other.name);
  for (const Parameter& parameter : scop.parameters) names.reserve(parameter.name);
  variable.name = names.fresh(variable.name);
  scop.variables.push_back(std::move(variable));
  return static_cast<int>(scop.variables.size()) - 1;
}

std::vector<int> free_loops(const Scop& scop, int statement, int depth) {
  const isl::set& domain = scop.statements[statement].domain;
  poly::Matrix equalities =
      poly::equalities(isl::manage(isl_basic_set_remove_divs(domain.affine_hull().release())));
  // With the innermost counter first, each pivot is a counter that the outer ones determine.
  for (poly::Row& row : equalities) std::ranges::reverse(row);
  std::vector<int> levels(poly::dimensions(domain));
  std::iota(levels.begin(), levels.end(), 0);
  for (const poly::Row& row : poly::echelon(equalities))
    std::erase(levels, poly::dimensions(domain) - 1 - static_cast<int>(poly::pivot_of(row)));
  std::erase_if(levels, [&](int level) { return level < depth; });
  return levels;
}

std::vector<int> heavy_statements(const Scop& scop, const Group& group, int depth) {
  // A statement with this many times fewer instances than another does not decide the run time.
  constexpr double kLightRatio = 8;
  struct Weight {
    int statement;
    std::size_t loops;
    double instances;
  };
  std::vector<Weight> weights;
  for (const int statement : group) {
    Weight weight{statement, 0, 1};
    for (const int level : free_loops(scop, statement, depth)) {
      ++weight.loops;
      weight.instances *= scop.statements[statement].typical_extents[level];
    }
    weights.push_back(weight);
  }
  std::ranges::stable_sort(weights, std::greater{}, [](const Weight& weight) {
    return std::pair(weight.instances, weight.loops);
  });
  std::vector<int> heavy;
  for (const Weight& weight : weights)
    if (weight.loops >= weights.front().loops &&
        weight.instances * kLightRatio >= weights.front().instances)
      heavy.push_back(weight.statement);
  return heavy;
}

std::vector<isl::pw_aff> written_subscripts(const Statement& statement) {
  std::vector<isl::pw_aff> found;
  for_each_load(statement, [&](const Expr& load) {
    if (found.empty() && statement.accesses[load.id].is_write)
      found = affine_subscripts(statement, load).value_or(found);
  });
  return found;
}

int statement_named(const Scop& scop, const std::string& name) {
  return static_cast<int>(std::ranges::find(scop.statements, name, &Statement::name) -
                          scop.statements.begin());
}

int variable_of(const Scop& scop, const isl::set& elements) {
  return static_cast<int>(
      std::ranges::find(scop.variables, poly::name_of(elements), &Variable::name) -
      scop.variables.begin());
}

}  // namespace toroid
