#include "mapping/systolic.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "analysis/graph.h"
#include "analysis/privatise.h"

namespace toroid {
namespace {

/// Of one entry of a distance, and of a schedule.
constexpr long kMaxDistance = 4;
constexpr long kMaxDelay = 6;

[[noreturn]] void refuse(const Location& location, const std::string& reason) {
  throw Refusal{location, "the region is not a uniform recurrence: " + reason,
                "choose another strategy"};
}

template <typename Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (!llvm::is_contained(values, value)) values.push_back(value);
}

poly::Row negated(const poly::Row& row) { return poly::combine(row, -1, row, 0); }

/// Short ones first, then positive ones.
poly::Matrix small_vectors(int count, std::int64_t limit) {
  poly::Matrix vectors = poly::small_rows(count, limit);
  std::ranges::stable_sort(vectors, {}, poly::length_of);
  return vectors;
}

/// A row of a table, or the sum of a product, is often a private variable of the outer loops.
bool expand_carried_privates(Scop& scop, const Group& cycle, int loops) {
  bool changed = false;
  for (const auto& [position, users] : users_by_variable(scop, cycle)) {
    const Variable& variable = scop.variables[position];
    if (variable.private_depth == 0 || variable.private_depth >= loops ||
        variable.private_depth + variable.rank() > kMaxArrayRank)
      continue;
    expand(scop, position);
    changed = true;
  }
  return changed;
}

Group cycle_through(const Scop& scop, const std::vector<Edge>& edges, int statement) {
  return *llvm::find_if(ordered_cycles(all_statements(scop), edges),
                        [&](const Group& cycle) { return contains(cycle, statement); });
}

std::optional<poly::Matrix> linear_parts(const std::vector<isl::pw_aff>& subscripts) {
  poly::Matrix matrix;
  for (const isl::pw_aff& subscript : subscripts) {
    const std::optional<poly::Row> row = poly::linear_part(subscript);
    if (!row) return {};
    matrix.push_back(*row);
  }
  return matrix;
}

void add_broadcasts(const Scop& scop, int position, Recurrence& recurrence) {
  const Statement& statement = scop.statements[position];
  std::vector<isl::map> seen;
  for_each_load(statement, [&](const Expr& load) {
    const Access& access = statement.accesses[load.id];
    if (!access.is_certain || is_written(scop, access.variable) ||
        std::ranges::any_of(seen, [&](const isl::map& known) {
          return isl::union_map(access.relation).is_subset(known);
        }))
      return;
    seen.push_back(access.relation);
    const auto subscripts = affine_subscripts(statement, load);
    const auto matrix = subscripts ? linear_parts(*subscripts) : std::nullopt;
    if (!matrix) return;
    const poly::Matrix lines = poly::null_space(*matrix, statement.depth());
    if (lines.size() != 1 || poly::length_of(lines.front()) > kMaxDistance) return;
    // A line with a gap would have two beginnings.
    const isl::set beginnings =
        statement.domain.subtract(steps_along(statement.domain, lines.front()).range());
    if (access.relation.intersect_domain(beginnings).is_injective())
      recurrence.broadcasts.push_back({position,
                                       static_cast<int>(load.id),
                                       {scop.variables[access.variable].name, lines.front()}});
  });
}

void add_flows(const Scop& scop, const Dependences& dependences, Recurrence& recurrence) {
  for (const isl::map& values : poly::members(dependences.values)) {
    const isl::map pairs = values.range_factor_domain();
    if (!contains(recurrence.statements, statement_of(scop, pairs.domain())) ||
        !contains(recurrence.statements, statement_of(scop, pairs.range())))
      continue;
    for (const poly::Row& distance : constant_distances(pairs).value_or(poly::Matrix{}))
      if (!poly::is_zero(distance))
        add_once(recurrence.flows, {poly::name_of(values.range().unwrap().range()), distance});
  }
}

std::optional<poly::Row> find_schedule(const Recurrence& recurrence, const poly::Matrix& choices,
                                       const poly::Row& projection) {
  const auto found = std::ranges::find_if(choices, [&](const poly::Row& schedule) {
    return (projection.empty() || poly::dot(schedule, projection) != 0) &&
           std::ranges::all_of(
               recurrence.distances,
               [&](const poly::Row& distance) { return poly::dot(schedule, distance) > 0; }) &&
           std::ranges::all_of(recurrence.broadcasts, [&](const Broadcast& broadcast) {
             return poly::dot(schedule, broadcast.flow.direction) != 0;
           });
  });
  return found == choices.end() ? std::nullopt : std::optional(*found);
}

/// The innermost loop that `projection` involves, if it has one, is the one that the cells lose.
SystolicArray project(const Recurrence& recurrence, const poly::Row& projection,
                      const poly::Row& schedule) {
  SystolicArray array{projection, schedule, {}, recurrence.flows};
  for (const Broadcast& broadcast : recurrence.broadcasts) {
    Flow& flow = array.flows.emplace_back(broadcast.flow);
    if (poly::dot(schedule, flow.direction) < 0) flow.direction = negated(flow.direction);
  }
  std::size_t lost = schedule.size();
  for (std::size_t loop = 0; loop < projection.size(); ++loop)
    if (projection[loop] != 0) lost = loop;
  for (std::size_t loop = 0; loop < schedule.size(); ++loop) {
    if (loop == lost) continue;
    poly::Row row(schedule.size());
    row[loop] = 1;
    if (!projection.empty()) row[lost] = -projection[loop] * projection[lost];
    // Data moves towards higher cells wherever it moves only one way.
    const auto moves = [&](int sign) {
      return std::ranges::any_of(
          array.flows, [&](const Flow& flow) { return sign * poly::dot(row, flow.direction) > 0; });
    };
    array.allocation.push_back(moves(-1) && !moves(1) ? negated(row) : row);
  }
  return array;
}

/// Arrays along a loop have the fewest cells. Of those, the best keeps each result in one cell, and
/// the next best streams independent tasks through the cells.
auto awkwardness(const Scop& scop, const Recurrence& recurrence, const SystolicArray& array) {
  const auto crosses = [&](const poly::Row& row) { return poly::dot(row, array.projection) != 0; };
  const poly::Matrix written =
      linear_parts(written_subscripts(scop.statements[recurrence.lead])).value_or(poly::Matrix{});
  return std::tuple(poly::length_of(array.projection), std::ranges::any_of(written, crosses),
                    std::ranges::any_of(recurrence.distances, crosses));
}

}  // namespace

poly::Row SystolicArray::in_plane(const poly::Row& vector) const {
  return {poly::dot(allocation[0], vector), poly::dot(allocation[1], vector)};
}

poly::Matrix SystolicArray::links() const {
  poly::Matrix steps;
  for (const Flow& flow : flows)
    if (const poly::Row step = in_plane(flow.direction); !poly::is_zero(step))
      add_once(steps, step);
  return steps;
}

std::string SystolicArray::shape() const {
  poly::Matrix lines;
  for (const poly::Row& link : links()) add_once(lines, poly::echelon({link}).front());
  constexpr std::array kShapes{"unlinked array", "set of chains", "mesh", "hexagonal array"};
  return lines.size() < kShapes.size()
             ? kShapes.at(lines.size())
             : "array with links in " + std::to_string(lines.size()) + " directions";
}

std::optional<poly::Matrix> constant_distances(const isl::map& pairs) {
  const isl::map unnamed = isl::manage(
      isl_map_reset_tuple_id(isl_map_reset_tuple_id(pairs.copy(), isl_dim_in), isl_dim_out));
  const isl::set distances = unnamed.deltas().project_out_all_params();
  if (distances.is_empty()) return poly::Matrix{};
  for (int at = 0; at < poly::dimensions(distances); ++at)
    if (!distances.dim_min_val(at).ge(-kMaxDistance) || !distances.dim_max_val(at).le(kMaxDistance))
      return {};
  return poly::points_of(distances);
}

isl::map steps_along(const isl::set& instances, const poly::Row& direction) {
  isl::multi_aff step = isl::multi_aff::identity_on_domain(instances.space());
  for (int at = 0; at < std::ssize(direction); ++at)
    step = step.set_at(at, step.at(at).add_constant(direction[at]));
  return step.as_map().intersect_domain(instances).intersect_range(instances);
}

Recurrence find_recurrence(Scop& scop, Dependences& dependences) {
  const int lead = heavy_statements(scop, all_statements(scop), 0).front();
  const Location location = scop.statements[lead].location;
  const int loops = scop.statements[lead].depth();
  if (loops != 2 && loops != 3)
    refuse(location, "a systolic array comes from 2 or 3 loops, and this statement is in " +
                         std::to_string(loops));
  Group nest = all_statements(scop);
  std::erase_if(nest, [&](int other) { return common_depth(scop, {lead, other}) < loops; });
  if (expand_carried_privates(scop, nest, loops)) dependences = analyse_dependences(scop);

  const std::vector<Edge> edges = edges_and_ties(scop, dependences.edges, all_statements(scop), 0);
  Recurrence recurrence{cycle_through(scop, edges, lead), lead};
  for (const int statement : recurrence.statements)
    if (scop.statements[statement].depth() != loops)
      refuse(scop.statements[statement].location,
             "this statement is on a cycle of dependences with the one on line " +
                 std::to_string(location.line) + ", but in a different number of loops");
  for (const Edge& edge : edges_within(edges, recurrence.statements, 0)) {
    const std::optional<poly::Matrix> distances = constant_distances(edge.pairs);
    if (!distances)
      refuse(scop.statements[edge.to].location,
             "its dependence on line " + std::to_string(scop.statements[edge.from].location.line) +
                 " has no constant distance of at most " + std::to_string(kMaxDistance));
    for (const poly::Row& distance : *distances)
      if (!poly::is_zero(distance)) add_once(recurrence.distances, distance);
  }
  add_flows(scop, dependences, recurrence);
  for (const int statement : recurrence.statements) add_broadcasts(scop, statement, recurrence);
  if (recurrence.flows.empty() && recurrence.broadcasts.empty())
    refuse(location, "no value passes from one iteration to another");
  return recurrence;
}

std::vector<SystolicArray> derive_arrays(const Scop& scop, const Recurrence& recurrence) {
  const int loops = scop.statements[recurrence.lead].depth();
  const poly::Matrix schedules = small_vectors(loops, kMaxDelay);
  poly::Matrix projections{{}};
  if (loops == 3) {
    projections = small_vectors(loops, 1);
    std::erase_if(projections, [](const poly::Row& direction) {
      return poly::is_zero(direction) || direction[poly::pivot_of(direction)] < 0;
    });
  }
  std::vector<SystolicArray> arrays;
  for (const poly::Row& projection : projections)
    if (const auto schedule = find_schedule(recurrence, schedules, projection))
      arrays.push_back(project(recurrence, projection, *schedule));
  if (arrays.empty())
    refuse(scop.statements[recurrence.lead].location,
           "no linear schedule puts each iteration after those that it depends on");
  if (loops == 3)
    std::ranges::stable_sort(arrays, {}, [&](const SystolicArray& array) {
      return awkwardness(scop, recurrence, array);
    });
  return arrays;
}

const SystolicArray& choose_array(const std::vector<SystolicArray>& arrays,
                                  const poly::Row& projection, const Location& location) {
  for (const SystolicArray& array : arrays)
    if (projection.empty() || array.projection == projection ||
        array.projection == negated(projection))
      return array;
  throw Refusal{
      location,
      "the recurrence cannot be projected along " + poly::to_string(projection) + ": " +
          (arrays.front().projection.empty() ? "its two loops are a plane of cells already"
                                             : "no schedule gives each cell one iteration a tick"),
      "leave out the projection"};
}

}  // namespace toroid
