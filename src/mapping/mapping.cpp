#include "mapping/mapping.h"

#include <numeric>

#include "analysis/graph.h"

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

std::vector<Fold> first_folds(int count) {
  std::vector<Fold> folds;
  for (const int axis : first_axes(count)) folds.push_back({axis, axis});
  return folds;
}

std::vector<int> folded_axes(const Phase& phase) {
  if (phase.rotation && phase.rotation->is_open) return first_axes(phase.axes());
  std::vector<int> axes;
  axes.reserve(phase.folds.size());
  for (const Fold& fold : phase.folds) axes.push_back(fold.axis);
  return axes;
}

int phase_of(const Mapping& mapping, int statement) {
  return static_cast<int>(std::ranges::find_if(mapping.phases,
                                               [&](const Phase& phase) {
                                                 return contains(phase.statements, statement);
                                               }) -
                          mapping.phases.begin());
}

std::vector<plan::Turn> turns_of(const Mapping& mapping, const Phase& phase) {
  if (!phase.rotation) return {};
  // A product that must keep its order goes by outer products, whatever its neighbours do.
  const auto& turns = phase.rotation->turns;
  return turns.at(turns.contains(mapping.strategy) ? mapping.strategy : "summa");
}

std::vector<std::pair<int, Carried>> all_carried(const Mapping& mapping) {
  std::vector<std::pair<int, Carried>> all;
  for (int phase = 0; phase < std::ssize(mapping.phases); ++phase)
    if (const std::optional<Rotation>& rotation = mapping.phases[phase].rotation)
      for (const Carried& carried : rotation->carried) all.emplace_back(phase, carried);
  return all;
}

int home_of(const Mapping& mapping, int view) {
  const auto all = all_carried(mapping);
  return static_cast<int>(
      std::ssize(mapping.phases) +
      (std::ranges::find_if(all, [&](const auto& entry) { return entry.second.view == view; }) -
       all.begin()));
}

}  // namespace toroid
