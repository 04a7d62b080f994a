#include "mapping/owners.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "analysis/graph.h"
#include "analysis/privatise.h"
#include "mapping/restructure.h"

namespace toroid {
namespace {

/// Two dimensions count as equally long if they differ by no more than this, as halos make them.
constexpr long kAlikeLength = 8;

bool takes_grid_dimension(const Spread& spread) { return spread.kind != Spread::Kind::Whole; }

/// From 0 to `extra` past the highest of `indices`.
isl::set up_to(const isl::set& indices, long extra) {
  const isl::map reach(indices.ctx(),
                       "{ [last] -> [x] : 0 <= x <= last + " + std::to_string(extra) + " }");
  return indices.apply(reach).coalesce();
}

/// `variable` and the private copies that stand for it in some loops, which are numbered after it.
std::vector<int> with_private_copies(const Scop& scop, int variable) {
  std::vector<int> found{variable};
  for (const auto& [position, other] : llvm::enumerate(scop.variables))
    if (llvm::StringRef number = other.name;
        other.private_depth > 0 && other.rank() == scop.variables[variable].rank() &&
        number.consume_front(scop.variables[variable].name + "_") &&
        llvm::all_of(number, llvm::isDigit))
      found.push_back(static_cast<int>(position));
  return found;
}

/// The values that one subscript of any of `variables` takes.
isl::set touched_indices(const Scop& scop, const std::vector<int>& variables, int subscript) {
  isl::set indices = isl::set::empty(poly::universe(scop.context.ctx(), 1).space());
  for (const Statement& statement : scop.statements)
    for (const Access& access : statement.accesses) {
      if (!llvm::is_contained(variables, access.variable)) continue;
      const isl::set elements =
          stored_elements(scop.variables[access.variable], access.relation).range();
      indices = indices.unite(poly::graph(elements, {poly::variable(elements, subscript)}).range());
    }
  return indices.unite(up_to(indices, 0)).coalesce();
}

std::optional<isl::aff> as_one_function(const Statement& statement, const Expr& subscript) {
  if (subscript.op != Op::Affine) return {};
  const isl::pw_aff function = statement.affine[subscript.id].intersect_domain(statement.domain);
  std::optional<isl::aff> found;
  isl::pw_multi_aff(function).foreach_piece(
      [&](const isl::set& /*where*/, const isl::multi_aff& piece) {
        if (function.ne_set(piece.at(0)).is_empty()) found = piece.at(0);
      });
  return found;
}

bool agree(const isl::aff& from, const isl::aff& to, const isl::map& pairs) {
  return pairs.is_subset(from.as_map().apply_range(to.as_map().reverse()));
}

/// `owner` for the statement `to`, if it depends only on the first `depth` loops, which they share.
std::optional<Owner> carried_over(Owner owner, int depth, const Statement& to) {
  for (isl::aff& coordinate : owner.coordinates) {
    const int inner = isl_aff_dim(coordinate.get(), isl_dim_in) - depth;
    if (isl_aff_involves_dims(coordinate.get(), isl_dim_in, depth, inner) != isl_bool_false)
      return {};
    const isl::aff outer =
        isl::manage(isl_aff_drop_dims(coordinate.copy(), isl_dim_in, depth, inner));
    coordinate = poly::lifted(outer, to.domain).as_aff();
  }
  return owner;
}

}  // namespace

bool are_together(const Owner& from, const Owner& to, const isl::map& pairs) {
  return from.uses == to.uses && is_at_hand(from, to, pairs);
}

bool is_at_hand(const Owner& from, const Owner& to, const isl::map& pairs) {
  auto source = from.coordinates.begin();
  auto target = to.coordinates.begin();
  for (const auto& [given, needed] : llvm::zip_longest(from.uses, to.uses)) {
    if (given && !given->is_cut()) {
      if (needed && needed->is_cut()) ++target;
    } else if (given != needed || !agree(*source++, *target++, pairs)) {
      return false;
    }
  }
  return true;
}

Ownership::Ownership(Scop& scop, const Dependences& dependences,
                     const std::vector<ArrayLayout>& layouts) {
  std::map<std::string, const ArrayLayout*> latest;
  for (const ArrayLayout& layout : layouts)
    if (std::ranges::any_of(scop.variables,
                            [&](const Variable& array) { return is_called(array, layout.array); }))
      latest[layout.array] = &layout;
  long grid_dimensions = 1;
  for (const auto& [name, layout] : latest)
    grid_dimensions =
        std::max(grid_dimensions, std::ranges::count_if(layout->dimensions, takes_grid_dimension));
  for (const auto& [name, layout] : latest)
    add_home(scop, *layout, static_cast<int>(grid_dimensions));

  for (const Statement& statement : scop.statements)
    if (const std::optional<Owner> owner = owner_of_access(statement, true))
      statements_.emplace(statement.name, *owner);
  place_with_private_variables(scop);
  for (const Statement& statement : scop.statements)
    if (const std::optional<Owner> owner = owner_of_access(statement, false))
      if (statements_.emplace(statement.name, *owner).second) place_with_private_variables(scop);
  place_with_readers(scop, dependences);
  for (const Statement& statement : scop.statements) statements_.try_emplace(statement.name);
  expand_scattered_privates(scop);
}

void Ownership::add_home(const Scop& scop, const ArrayLayout& layout, int grid_dimensions) {
  const std::vector<int> variables = with_private_copies(
      scop, static_cast<int>(std::ranges::find_if(scop.variables,
                                                  [&](const Variable& array) {
                                                    return is_called(array, layout.array);
                                                  }) -
                             scop.variables.begin()));
  Home home;
  for (const auto& [subscript, spread] : llvm::enumerate(layout.dimensions)) {
    if (!takes_grid_dimension(spread)) continue;
    GridUse& use = home.uses.emplace_back(GridUse{spread});
    if (!use.is_cut()) continue;
    home.subscripts.push_back(static_cast<int>(subscript));
    use.range = range_for(touched_indices(scop, variables, home.subscripts.back()));
  }
  if (layout.is_everywhere()) home.uses.resize(grid_dimensions, {layout.dimensions.front()});
  for (const int variable : variables) homes_[variable] = home;
}

int Ownership::range_for(const isl::set& indices) {
  const auto is_within = [](const isl::set& shorter, const isl::set& longer) {
    return up_to(shorter, 0)
        .intersect_params(longer.params())
        .is_subset(up_to(longer, kAlikeLength));
  };
  for (const auto& [position, range] : llvm::enumerate(ranges_))
    if (is_within(range, indices) && is_within(indices, range)) {
      range = range.unite(indices).coalesce();
      return static_cast<int>(position);
    }
  ranges_.push_back(indices);
  return static_cast<int>(ranges_.size()) - 1;
}

std::optional<Owner> Ownership::of_element(
    int variable, const std::vector<std::optional<isl::aff>>& subscripts) const {
  const Home& home = homes_.at(variable);
  Owner owner{home.uses, {}};
  for (const int subscript : home.subscripts) {
    if (!subscripts[subscript]) return {};
    owner.coordinates.push_back(*subscripts[subscript]);
  }
  return owner;
}

std::optional<Owner> Ownership::owner_of_access(const Statement& statement, bool is_write) const {
  std::optional<Owner> owner;
  for_each_load(statement, [&](const Expr& load) {
    const Access& access = statement.accesses[load.id];
    if (owner || access.is_write != is_write || !has_layout(access.variable)) return;
    // Copies of an operand are no reason to repeat the work.
    if (!is_write && !std::ranges::all_of(homes_.at(access.variable).uses, &GridUse::is_cut))
      return;
    std::vector<std::optional<isl::aff>> subscripts;
    subscripts.reserve(load.operands.size());
    for (const ExprPtr& subscript : load.operands)
      subscripts.push_back(as_one_function(statement, *subscript));
    owner = of_element(access.variable, subscripts);
    if (!owner && is_write)
      throw Refusal{
          statement.location,
          "the owner of the element that this statement writes is not one affine function "
          "of its loops",
          "make that dimension of the layout whole"};
  });
  return owner;
}

void Ownership::place_with_private_variables(const Scop& scop) {
  const std::map<int, Group> users = users_by_variable(scop, all_statements(scop));
  for (std::size_t placed = 0; std::exchange(placed, statements_.size()) < statements_.size();)
    for (const auto& [variable, group] : users) {
      const int depth = scop.variables[variable].private_depth;
      const auto known = std::ranges::find_if(
          group, [&](int user) { return statements_.contains(scop.statements[user].name); });
      if (depth == 0 || known == group.end()) continue;
      for (const int user : group)
        if (const auto owner =
                carried_over(of(scop.statements[*known]), depth, scop.statements[user]))
          statements_.emplace(scop.statements[user].name, *owner);
    }
}

void Ownership::place_with_readers(const Scop& scop, const Dependences& dependences) {
  for (const isl::map& values : poly::members(dependences.values)) {
    const isl::map pairs = values.range_factor_domain();
    const auto reader = statements_.find(poly::name_of(pairs.range()));
    if (reader == statements_.end() || statements_.contains(poly::name_of(pairs.domain())))
      continue;
    const std::optional<isl::multi_aff> partner = usual_first_partner(scop, pairs);
    if (!partner) continue;
    Owner owner = reader->second;
    for (isl::aff& coordinate : owner.coordinates)
      coordinate = poly::composed(coordinate, *partner);
    statements_.emplace(poly::name_of(pairs.domain()), owner);
    place_with_private_variables(scop);
  }
}

/// Otherwise the one copy would keep its loops sequential. An array with a layout stays as it is.
void Ownership::expand_scattered_privates(Scop& scop) const {
  for (const auto& [position, users] : users_by_variable(scop, all_statements(scop))) {
    const Variable& variable = scop.variables[position];
    if (variable.private_depth == 0 || has_layout(position) ||
        variable.private_depth + variable.rank() > kMaxArrayRank)
      continue;
    const Statement& first = scop.statements[users.front()];
    const int depth = variable.private_depth;
    if (!std::ranges::all_of(users, [&](int user) {
          const Statement& other = scop.statements[user];
          const isl::map all =
              isl::manage(isl_map_from_domain_and_range(first.domain.copy(), other.domain.copy()));
          return are_together(of(first), of(other), poly::equate_prefix(all, depth));
        }))
      expand(scop, position);
  }
}

void Ownership::add(const Statement& statement, int variable) {
  std::vector<std::optional<isl::aff>> subscripts;
  for (const ExprPtr& subscript : statement.body.front().target->operands)
    subscripts.push_back(as_one_function(statement, *subscript));
  statements_[statement.name] = of_element(variable, subscripts).value_or(Owner{});
}

Phase Ownership::phase_of(const Scop& scop, const Group& group, int depth) const {
  const std::vector<GridUse>& uses = of(scop.statements[group.front()]).uses;
  Phase phase{uses.empty() ? Phase::Kind::Serial : Phase::Kind::Parallel, group, depth};
  if (uses.empty()) return phase;
  for (const int statement : group)
    phase.coordinates[statement] = of(scop.statements[statement]).coordinates;
  for (int dimension = 0; dimension < std::ssize(uses); ++dimension) {
    const GridUse& use = uses[dimension];
    if (use.is_cut())
      phase.folds.push_back({static_cast<int>(phase.folds.size()), dimension,
                             use.spread.kind == Spread::Kind::Cyclic ? use.spread.size : 0,
                             ranges_[use.range]});
    else
      phase.replicated.push_back(dimension);
  }
  phase.parallelism = phase.axes();
  return phase;
}

}  // namespace toroid
