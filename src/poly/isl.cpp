#include "poly/isl.h"

#include <isl/mat.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <sstream>
#include <utility>

namespace toroid::poly {
namespace {

Matrix to_matrix(isl_mat* owned) {
  const std::unique_ptr<isl_mat, isl_mat* (*)(isl_mat*)> source(owned, isl_mat_free);
  // As for any call of isl, so that a spent quota costs only one strategy.
  if (!source) isl::exception::throw_invalid("no constraint matrix", "isl", 0);
  Matrix matrix(isl_mat_rows(owned), Row(isl_mat_cols(owned)));
  for (int row = 0; std::cmp_less(row, matrix.size()); ++row)
    for (int column = 0; std::cmp_less(column, matrix[row].size()); ++column)
      matrix[row][column] = to_integer(isl::manage(isl_mat_get_element_val(owned, row, column)));
  return matrix;
}

template <typename Object>
std::string printed(const Object& object) {
  std::ostringstream text;
  text << object;
  return text.str();
}

}  // namespace

int dimensions(const isl::set& set) { return static_cast<int>(set.tuple_dim()); }

std::string name_of(const isl::set& set) {
  const char* name = isl_set_get_tuple_name(set.get());
  return name != nullptr ? name : "";
}

isl::set named(const isl::set& set, const std::string& name) {
  return isl::manage(isl_set_set_tuple_name(set.copy(), name.c_str()));
}

isl::set universe(isl::ctx context, int dimensions) {
  return isl::set::universe(isl::space::unit(context).add_unnamed_tuple(dimensions));
}

isl::map inner_by_outer(const isl::set& set, int count) {
  return isl::manage(isl_map_move_dims(isl_map_from_range(set.copy()), isl_dim_in, 0, isl_dim_out,
                                       0, dimensions(set) - count));
}

isl::set add_dimensions(const isl::set& set, int count) {
  return isl::manage(isl_set_add_dims(set.copy(), isl_dim_set, count));
}

isl::set project_out(const isl::set& set, int first, int count) {
  return isl::manage(isl_set_project_out(set.copy(), isl_dim_set, first, count));
}

isl::set parameter_set(const isl::set& set) { return set.params().coalesce(); }

std::vector<std::string> parameter_names(const isl::set& set) {
  std::vector<std::string> names(isl_set_dim(set.get(), isl_dim_param));
  for (unsigned at = 0; at < names.size(); ++at)
    names[at] = isl_set_get_dim_name(set.get(), isl_dim_param, at);
  return names;
}

isl::aff constant(const isl::set& domain, std::int64_t value) {
  return isl::aff::zero_on_domain(domain.space()).add_constant(value);
}

isl::aff variable(const isl::set& domain, int position) {
  return isl::manage(isl_aff_var_on_domain(isl_local_space_from_space(domain.space().release()),
                                           isl_dim_set, position));
}

isl::aff parameter(const isl::set& domain, const std::string& name) {
  const isl::id id(isl::manage(isl_id_alloc(domain.ctx().get(), name.c_str(), nullptr)));
  return domain.space().add_param(id).param_aff_on_domain(id);
}

isl::pw_aff lifted(const isl::pw_aff& function, const isl::set& domain) {
  const int extra = dimensions(domain) - isl_pw_aff_dim(function.get(), isl_dim_in);
  isl_pw_aff* wider = isl_pw_aff_add_dims(function.copy(), isl_dim_in, extra);
  if (name_of(domain).empty()) return isl::manage(wider);
  return isl::manage(
      isl_pw_aff_set_tuple_id(wider, isl_dim_in, isl_set_get_tuple_id(domain.get())));
}

isl::pw_aff without_dimensions(const isl::pw_aff& function, int first, int count) {
  return isl::manage(isl_pw_aff_reset_tuple_id(
      isl_pw_aff_drop_dims(function.copy(), isl_dim_in, first, count), isl_dim_in));
}

isl::set where_negative(const isl::pw_aff& function, const isl::set& domain) {
  return lifted(function, domain).lt_set(constant(domain, 0));
}

isl::map graph(const isl::set& domain, const std::vector<isl::pw_aff>& functions) {
  isl::map map = isl::manage(isl_map_from_domain(domain.copy()));
  for (const isl::pw_aff& function : functions)
    map = isl::manage(isl_map_flat_range_product(map.release(), function.as_map().release()));
  return map;
}

isl::map equate_prefix(const isl::map& map, int count) {
  isl_map* result = map.copy();
  for (int at = 0; at < count; ++at)
    result = isl_map_equate(result, isl_dim_in, at, isl_dim_out, at);
  return isl::manage(result);
}

isl::map differing_at(const isl::map& map, int position) {
  return isl::manage(isl_map_order_lt(map.copy(), isl_dim_in, position, isl_dim_out, position))
      .unite(
          isl::manage(isl_map_order_gt(map.copy(), isl_dim_in, position, isl_dim_out, position)));
}

isl::set as_parameters(const isl::set& set, const std::vector<std::string>& names) {
  isl::set bound = set;
  for (int at = 0; std::cmp_less(at, names.size()); ++at)
    bound = bound.intersect(isl::pw_aff(variable(set, at)).eq_set(parameter(set, names[at])));
  return project_out(bound, 0, static_cast<int>(names.size()));
}

isl::pw_aff as_parameters(const isl::pw_aff& function, const std::vector<std::string>& names) {
  isl_multi_id* ids = isl_multi_id_from_id_list(function.space().domain().release(), [&] {
    isl_id_list* list = isl_id_list_alloc(function.ctx().get(), static_cast<int>(names.size()));
    for (const std::string& name : names)
      list = isl_id_list_add(list, isl_id_alloc(function.ctx().get(), name.c_str(), nullptr));
    return list;
  }());
  return function.bind_domain(isl::manage(ids));
}

isl::pw_aff lowest(const isl::set& set, int position) {
  return isl::manage(isl_set_dim_min(set.copy(), position)).coalesce();
}

isl::pw_aff highest(const isl::set& set, int position) {
  return isl::manage(isl_set_dim_max(set.copy(), position)).coalesce();
}

std::optional<Row> linear_part(const isl::pw_aff& function) {
  if (isl_pw_aff_n_piece(function.get()) != 1) return {};
  std::optional<Row> row;
  const isl::pw_multi_aff whole(function);
  whole.foreach_piece([&](const isl::set& /*where*/, const isl::multi_aff& piece) {
    const isl::aff aff = piece.at(0);
    if (piece.involves_locals() || !isl::manage(isl_aff_get_denominator_val(aff.get())).is_one())
      return;
    row.emplace();
    for (int at = 0; at < isl_aff_dim(aff.get(), isl_dim_in); ++at)
      row->push_back(
          to_integer(isl::manage(isl_aff_get_coefficient_val(aff.get(), isl_dim_in, at))));
  });
  return row;
}

bool depends_on(const isl::pw_aff& function, int position) {
  return isl_pw_aff_involves_dims(function.get(), isl_dim_in, position, 1) != isl_bool_false;
}

void add_to(isl::union_map& all, const isl::union_map& more) {
  all = isl::manage(isl_union_map_union(all.release(), more.copy()));
}

std::vector<isl::basic_set> pieces(const isl::set& set) {
  std::vector<isl::basic_set> all;
  set.foreach_basic_set([&](const isl::basic_set& piece) { all.push_back(piece); });
  return all;
}

// isl's own order depends on hash values; sorting by name keeps the output reproducible.
std::vector<isl::set> members(const isl::union_set& sets) {
  std::map<std::string, isl::set> by_name;
  sets.foreach_set([&](const isl::set& set) { by_name.emplace(printed(set.space()), set); });
  std::vector<isl::set> all;
  all.reserve(by_name.size());
  for (const auto& [name, set] : by_name) all.push_back(set);
  return all;
}

std::vector<isl::map> members(const isl::union_map& maps) {
  std::vector<isl::map> all;
  for (const isl::set& pairs : members(maps.wrap())) all.push_back(pairs.unwrap());
  return all;
}

Matrix equalities(const isl::basic_set& set) {
  return to_matrix(isl_basic_set_equalities_matrix(set.get(), isl_dim_cst, isl_dim_param,
                                                   isl_dim_set, isl_dim_div));
}

Matrix inequalities(const isl::basic_set& set) {
  return to_matrix(isl_basic_set_inequalities_matrix(set.get(), isl_dim_cst, isl_dim_param,
                                                     isl_dim_set, isl_dim_div));
}

std::int64_t to_integer(const isl::val& value) {
  if (!value.is_int() || value.abs().gt(std::numeric_limits<long>::max()))
    throw std::overflow_error("a number does not fit in 64 bits");
  return value.num_si();
}

std::string to_string(const isl::set& set) { return printed(set); }
std::string to_string(const isl::map& map) { return printed(map); }

std::vector<isl::aff> counters_of(const isl::set& instances) {
  std::vector<isl::aff> counters;
  counters.reserve(dimensions(instances));
  for (int at = 0; at < dimensions(instances); ++at) counters.push_back(variable(instances, at));
  return counters;
}

Matrix points_of(const isl::set& set) {
  Matrix points;
  set.foreach_point([&](const isl::point& point) {
    const isl::multi_val values = point.multi_val();
    points.emplace_back();
    for (int at = 0; at < dimensions(set); ++at) points.back().push_back(to_integer(values.at(at)));
  });
  std::ranges::sort(points);
  return points;
}

isl::aff weighted_sum(const Row& weights, const std::vector<isl::aff>& terms) {
  isl::aff sum = terms.front().scale(0);
  for (std::size_t at = 0; at < std::min(weights.size(), terms.size()); ++at)
    sum = sum.add(terms[at].scale(weights[at]));
  return sum;
}

isl::aff composed(const isl::aff& outer, const isl::multi_aff& inner) {
  return isl::pw_aff(outer).pullback(inner).as_aff();
}

}  // namespace toroid::poly
