#include "runtime/crossings.h"

#include <algorithm>

namespace toroid::runtime {
namespace {

using plan::Box;
using plan::Cell;
using plan::Elements;
using Fields = std::map<int, Field>;

constexpr std::size_t kFewBoxes = 4096;

Kind kind_of(const Border& border) {
  return border.is_entry() ? &plan::Phase::entry : &plan::Phase::exit;
}

/// The ranks that may have elements of the border which this one owns, and this one.
std::set<int> workers_near(Workspace& workspace, const Fields& fields, const Border& border) {
  if (workspace.is_alone()) return {0, workspace.rank};
  std::set<int> workers{workspace.rank};
  for (int phase = 0; phase < std::ssize(workspace.plan().phases); ++phase) {
    const auto is_near = [&](const Elements& elements) {
      const Field& field = fields.at(elements.array);
      // A rank with a whole copy needs nothing, and has nothing that others need.
      return (!border.is_entry() || !field.layout.owners.axes.empty()) &&
             !bounding_box(elements.piece, workspace.symbols, field.storage.box).empty;
    };
    const plan::Placement& placement = workspace.folding().placement(phase);
    for (const Cell& cell : placement.find_cells([&](const Box& block) {
           workspace.symbols.set_block(plan::Symbols::kBlock, block);
           return std::ranges::any_of(workspace.phase(phase).*kind_of(border), is_near);
         }))
      for (const int worker : placement.owners(cell)) workers.insert(worker);
  }
  return workers;
}

std::vector<Crossing> find_owned(Workspace& workspace, const Fields& fields, const Border& border) {
  std::vector<Crossing> crossings;
  for (const int worker : workers_near(workspace, fields, border)) {
    std::map<int, Selection> selections;
    for_each_set(workspace, kind_of(border), worker, [&](const Elements& elements) {
      const Field& field = fields.at(elements.array);
      if (worker != workspace.rank || !border.in_place.contains(elements.array))
        selections.try_emplace(elements.array, field.storage.box, field.layout.dimensions)
            .first->second.add(elements.piece, workspace.symbols);
    });
    for (auto& [array, selection] : selections)
      if (selection.boxes() > 0) crossings.push_back({worker, array, std::move(selection)});
  }
  return crossings;
}

std::vector<Crossing> find_worked(Workspace& workspace, const Fields& fields,
                                  const Border& border) {
  std::vector<Crossing> crossings;
  for (const auto& entry : fields) {
    const int array = entry.first;
    const Layout& layout = entry.second.layout;
    const auto add = [&](std::optional<int> owner, const Box& within) {
      Selection selection(intersection(within, layout.extents), layout.dimensions);
      for_each_set(workspace, kind_of(border), workspace.rank, [&](const Elements& elements) {
        if (elements.array == array) selection.add(elements.piece, workspace.symbols);
      });
      if (selection.boxes() > 0) crossings.push_back({owner, array, std::move(selection)});
    };
    if (!is_in_blocks(layout)) {
      add({}, {});
      continue;
    }
    const Box used = footprint(workspace, array);
    for (const Cell& cell : layout.owners.find_cells(
             [&](const Box& block) { return !intersection(block, used).empty; }))
      for (const int owner : border.owners(array, layout, cell, workspace.rank))
        add(owner, layout.owners.block(cell));
  }
  return crossings;
}

}  // namespace

std::vector<int> Border::owners(int array, const Layout& layout, const Cell& cell, int rank) const {
  std::vector<int> ranks =
      is_entry() ? std::vector{layout.owners.owner(cell, rank)} : layout.owners.owners(cell);
  if (in_place.contains(array)) std::erase(ranks, rank);
  return ranks;
}

bool is_in_blocks(const Layout& layout) {
  for (std::size_t axis = 0; axis < layout.owners.axes.size(); ++axis)
    if (layout.owners.axes[axis].cuts.count() > layout.owners.period(axis)) return false;
  return true;
}

Crossings find_crossings(Workspace& workspace, const Fields& fields, const Border& border) {
  return {find_owned(workspace, fields, border), find_worked(workspace, fields, border)};
}

bool are_few(const Crossings& crossings) {
  std::size_t boxes = 0;
  for (const auto* side : {&crossings.owned, &crossings.worked})
    for (const Crossing& crossing : *side) boxes += crossing.elements.boxes();
  return boxes <= kFewBoxes;
}

}  // namespace toroid::runtime
