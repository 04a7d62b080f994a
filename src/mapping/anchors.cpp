#include "mapping/anchors.h"

#include <algorithm>

namespace toroid {
namespace {

/// For each subscript of `load`, the one of `axes` that it equals, or -1.
std::vector<int> axes_of(const Statement& statement, const Expr& load,
                         const std::vector<isl::aff>& coordinates, const std::vector<int>& axes) {
  std::vector<int> found;
  for (const isl::pw_aff& subscript :
       affine_subscripts(statement, load).value_or(std::vector<isl::pw_aff>{})) {
    const auto axis = std::ranges::find_if(axes, [&](int other) {
      return std::ranges::count(found, other) == 0 &&
             statement.domain.is_subset(subscript.eq_set(coordinates[other]));
    });
    found.push_back(axis == axes.end() ? -1 : *axis);
  }
  return found;
}

std::vector<Anchor> anchors_of(const Scop& scop, const Phase& phase, const std::vector<int>& axes,
                               std::optional<int> view) {
  std::vector<Anchor> anchors;
  for (const int statement : phase.statements) {
    const Statement& own = scop.statements[statement];
    for_each_load(own, [&](const Expr& load) {
      const Access& access = own.accesses[load.id];
      const Variable& variable = scop.variables[access.variable];
      if ((view ? access.variable != view : variable.view_of.has_value()) ||
          variable.private_depth > 0)
        return;
      const Anchor anchor{variable.view_of.value_or(access.variable),
                          axes_of(own, load, phase.coordinates.at(statement), axes)};
      if (std::ranges::count(anchor.axes, -1) == std::ssize(anchor.axes)) return;
      auto known = std::ranges::find(anchors, anchor.variable, &Anchor::variable);
      if (known == anchors.end()) known = anchors.insert(known, anchor);
      // A stencil reads its centre as well as its neighbours.
      if (std::ranges::count(anchor.axes, -1) < std::ranges::count(known->axes, -1))
        known->axes = anchor.axes;
      (access.is_write ? known->is_written : known->is_read) = true;
    });
  }
  return anchors;
}

}  // namespace

std::vector<Anchor> find_anchors(const Scop& scop, const Phase& phase) {
  if (phase.kind == Phase::Kind::Serial || phase.kind == Phase::Kind::Pipeline) return {};
  return anchors_of(scop, phase, folded_axes(phase), {});
}

std::vector<Anchor> find_anchors(const Scop& scop, const Phase& phase, const Carried& carried) {
  return anchors_of(scop, phase, carried.axes, carried.view);
}

}  // namespace toroid
