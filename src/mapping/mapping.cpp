#include "mapping/mapping.h"

#include <numeric>

namespace toroid {

isl::set instances_in_block(const Scop& scop, const Phase& phase, int statement,
                            const std::vector<int>& axes, const std::string& prefix) {
  isl::set block = isl::set::universe(scop.statements[statement].domain.space());
  for (const int axis : axes) {
    const isl::pw_aff coordinate = phase.coordinates.at(statement)[axis];
    block = block
                .intersect(
                    coordinate.ge_set(poly::parameter(block, prefix + "lo" + std::to_string(axis))))
                .intersect(coordinate.le_set(
                    poly::parameter(block, prefix + "hi" + std::to_string(axis))));
  }
  return block;
}

isl::set instances_at_time(const Statement& statement, int depth) {
  isl::set now = isl::set::universe(statement.domain.space());
  for (int level = 0; level < depth; ++level)
    now = now.intersect(isl::pw_aff(poly::variable(now, level))
                            .eq_set(poly::parameter(now, "t" + std::to_string(level))));
  return now;
}

isl::set run_times(const Statement& statement, int depth) {
  return isl::manage(isl_set_reset_tuple_id(
      poly::project_out(statement.domain, depth, statement.depth() - depth).release()));
}

std::vector<int> first_axes(int count) {
  std::vector<int> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace toroid
