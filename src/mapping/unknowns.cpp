#include "mapping/unknowns.h"

namespace toroid {

Unknowns::Unknowns(const Scop& scop, const Group& group, bool by_nest) : scop_(&scop) {
  std::map<int, std::size_t> nests;
  for (const int statement : group) {
    const Statement& own = scop.statements[statement];
    const auto [nest, is_new] = nests.emplace(
        by_nest && own.depth() > 0 ? own.loops.back().position : -1 - statement, count_);
    first_[statement] = nest->second;
    if (is_new) count_ += 1 + scop.parameters.size() + own.loops.size();
  }
  functions_ = nests.size();
}

std::vector<isl::basic_set> Unknowns::aligned_pieces(const isl::set& set) const {
  isl::space order = isl::space::unit(set.ctx());
  for (const Parameter& parameter : scop_->parameters)
    order = order.add_param(
        isl::manage(isl_id_alloc(set.ctx().get(), parameter.name.c_str(), nullptr)));
  std::vector<isl::basic_set> pieces;
  for (const isl::basic_set& piece :
       poly::pieces(isl::manage(isl_set_align_params(set.copy(), order.release()))))
    if (!piece.is_empty())
      pieces.push_back(isl::manage(isl_basic_set_remove_divs(piece.detect_equalities().release())));
  return pieces;
}

poly::Row Unknowns::difference_at(const Edge& edge, const poly::Row& point) const {
  poly::Row form(count_);
  std::size_t column = 0;
  for (; column <= scop_->parameters.size(); ++column) {
    form[of_constant(edge.from) + column] -= point[column];
    form[of_constant(edge.to) + column] += point[column];
  }
  for (int level = 0; level < scop_->statements[edge.from].depth(); ++level)
    form[of_counter(edge.from, level)] -= point[column++];
  for (int level = 0; level < scop_->statements[edge.to].depth(); ++level)
    form[of_counter(edge.to, level)] += point[column++];
  return form;
}

isl::aff Unknowns::function(const poly::Row& solution, int statement) const {
  const isl::set& domain = scop_->statements[statement].domain;
  isl::pw_aff sum = poly::constant(domain, solution[of_constant(statement)]);
  for (std::size_t at = 0; at < scop_->parameters.size(); ++at)
    if (const std::int64_t factor = solution[of_parameter(statement, at)]; factor != 0)
      sum = sum.add(poly::parameter(domain, scop_->parameters[at].name).scale(factor));
  for (int level = 0; level < scop_->statements[statement].depth(); ++level)
    sum = sum.add(poly::variable(domain, level).scale(solution[of_counter(statement, level)]));
  return sum.as_aff();
}

}  // namespace toroid
