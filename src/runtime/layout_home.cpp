#include "runtime/layout_home.h"

#include <algorithm>

namespace toroid::runtime {
namespace {

using plan::Box;
using plan::Cell;
using plan::Elements;
using Messages = std::map<int, std::vector<Segment>>;

/// Only broadcasts read the array, and they copy each piece anyway.
bool is_only_broadcast(const Workspace& workspace, int array) {
  std::set<int> homes;
  for (int phase = 0; !workspace.is_alone() && phase < std::ssize(workspace.plan().phases); ++phase)
    for (std::size_t at = 0; at < workspace.phase(phase).operands.size(); ++at)
      if (workspace.folding().turning(phase).turn().routes[at].kind == plan::Route::Kind::Broadcast)
        homes.insert(workspace.phase(phase).operands[at].home);
  for (int phase = 0; phase < std::ssize(workspace.plan().phases); ++phase)
    if (!homes.contains(phase) &&
        std::ranges::count(workspace.phase(phase).holds, array, &Elements::array) > 0)
      return false;
  return true;
}

bool can_work_in_place(Workspace& workspace, int array, const Field& field) {
  const plan::Array& wanted = workspace.plan().arrays[array];
  bool fits = wanted.table_rank() == 0 &&
              (field.storage.deals.empty() || is_only_broadcast(workspace, array));
  for (int at = 0; at < wanted.rank(); ++at)
    fits = fits && (wanted.strides[at] == 0 || wanted.strides[at] == field.storage.view.stride[at]);
  for_each_set(workspace, &plan::Phase::holds, workspace.rank, [&](const Elements& held) {
    if (held.array != array || !fits) return;
    const Box box = bounding_box(held.piece, workspace.symbols);
    fits = box.empty || (intersection(box, field.room) == box &&
                         (field.storage.deals.empty() ||
                          field.layout.owners.volume_of(workspace.rank, box, wanted.rank()) ==
                              box.volume(wanted.rank())));
  });
  return fits;
}

/// No rank has more than one cell, so its elements are a box.
bool is_in_blocks(const Layout& layout) {
  for (std::size_t axis = 0; axis < layout.owners.axes.size(); ++axis)
    if (layout.owners.axes[axis].cuts.count() > layout.owners.period(axis)) return false;
  return true;
}

/// What a rank has for itself is copied at once.
void exchange(Courier& courier, int rank, Purpose purpose, Messages& sends, Messages& receives) {
  for (auto& [partner, segments] : receives)
    if (partner != rank) courier.receive(partner, purpose, std::move(segments));
  for (auto& [partner, segments] : sends)
    if (partner != rank) courier.send(partner, purpose, std::move(segments));
  copy_segments(receives[rank], sends[rank]);
  courier.finish();
}

/// Visits the elements that `rank` has of `field`, in the order of their subscripts.
void for_each_own_run(const Field& field, int rank, const plan::RunVisitor& visit) {
  const toroid_part part = part_of(field.layout, rank);
  const int last = field.layout.dimensions - 1;
  std::array<long, TOROID_MAX_RANK> index{};
  const std::function<void(int)> walk = [&](int at) {
    for (long local = 0; local < part.extent[at]; local += at == last ? part.block[at] : 1) {
      index[at] = toroid_global_index(&part, at, local);
      if (at == last)
        visit(index.data(), std::min(part.block[at], part.extent[at] - local));
      else
        walk(at + 1);
    }
  };
  if (last < 0)
    visit(index.data(), 1);
  else
    walk(0);
}

}  // namespace

/// The ranks that may have elements of `kind` which this one owns, and this one.
std::vector<int> LayoutHome::workers_near(Workspace& workspace, Kind kind) {
  std::set<int> workers{workspace.rank};
  if (workspace.is_alone()) workers.insert(0);
  for (int phase = 0; !workspace.is_alone() && phase < std::ssize(workspace.plan().phases);
       ++phase) {
    const plan::Placement& placement = workspace.folding().placement(phase);
    for (const Cell& cell : placement.find_cells([&](const Box& block) {
           workspace.symbols.set_block(plan::Symbols::kBlock, block);
           return std::ranges::any_of(workspace.phase(phase).*kind, [&](const Elements& elements) {
             const Field& field = fields_.at(elements.array);
             // A rank with a whole copy needs nothing, and has nothing that others need.
             return (kind == &plan::Phase::exit || !field.layout.owners.axes.empty()) &&
                    !bounding_box(elements.piece, workspace.symbols, field.storage.box).empty;
           });
         }))
      for (const int worker : placement.owners(cell)) workers.insert(worker);
  }
  return {workers.begin(), workers.end()};
}

Messages LayoutHome::as_owner(Workspace& workspace, Kind kind) {
  const int rank = workspace.rank;
  Messages messages;
  for (const int worker : workers_near(workspace, kind)) {
    std::map<int, Selection> selections;
    for_each_set(workspace, kind, worker, [&](const Elements& elements) {
      const Field& field = fields_.at(elements.array);
      if (worker != rank || !in_place_.contains(elements.array))
        selections.try_emplace(elements.array, field.storage.box, field.layout.dimensions)
            .first->second.add(elements.piece, workspace.symbols);
    });
    // A value comes from the nearest of its copies, and goes back to all of them.
    const int near = kind == &plan::Phase::entry ? worker : rank;
    for (const auto& [array, selection] : selections) {
      const Field& field = fields_.at(array);
      if (is_in_blocks(field.layout)) {
        const std::vector<Cell> own = field.layout.owners.cells_of(rank);
        if (!own.empty() && field.layout.owners.owner(own.front(), near) == rank)
          selection.append_to(messages[worker], field.storage, field.description);
        continue;
      }
      const auto add = [&](const Cell& cell, const long* index, long length) {
        if (field.layout.owners.owner(cell, near) == rank)
          append_run(messages[worker], field.storage, field.description, index, length);
      };
      selection.for_each_run(
          [&](const long* index, long length) { split_run(field.layout, index, length, add); });
    }
  }
  return messages;
}

Messages LayoutHome::as_worker(Workspace& workspace, Kind kind) {
  const int rank = workspace.rank;
  Messages messages;
  for (const auto& entry : fields_) {
    const int array = entry.first;
    const Layout& layout = entry.second.layout;
    const Storage& storage = (*workspace.storage)[array];
    const plan::Array& description = workspace.plan().arrays[array];
    const auto select = [&](const Box& within) {
      Selection selection(intersection(within, layout.extents), layout.dimensions);
      for_each_set(workspace, kind, rank, [&](const Elements& elements) {
        if (elements.array == array) selection.add(elements.piece, workspace.symbols);
      });
      return selection;
    };
    const auto partners = [&](const Cell& cell) {
      std::vector<int> owners = kind == &plan::Phase::entry
                                    ? std::vector{layout.owners.owner(cell, rank)}
                                    : layout.owners.owners(cell);
      if (in_place_.contains(array)) std::erase(owners, rank);
      return owners;
    };
    if (is_in_blocks(layout)) {
      const Box used = footprint(workspace, array);
      for (const Cell& cell : layout.owners.find_cells(
               [&](const Box& block) { return !intersection(block, used).empty; }))
        for (const int owner : partners(cell))
          select(layout.owners.block(cell)).append_to(messages[owner], storage, description);
      continue;
    }
    std::optional<Cell> known;
    std::vector<int> owners;
    const auto add = [&](const Cell& cell, const long* index, long length) {
      if (known != cell) owners = partners(cell);
      known = cell;
      for (const int owner : owners)
        append_run(messages[owner], storage, description, index, length);
    };
    select({}).for_each_run(
        [&](const long* index, long length) { split_run(layout, index, length, add); });
  }
  return messages;
}

void LayoutHome::move(Workspace& workspace, Purpose purpose) {
  const bool is_entry = purpose == Purpose::Entry;
  const Kind kind = is_entry ? &plan::Phase::entry : &plan::Phase::exit;
  Messages owned = as_owner(workspace, kind);
  Messages worked = as_worker(workspace, kind);
  exchange(workspace.courier, workspace.rank, purpose, is_entry ? owned : worked,
           is_entry ? worked : owned);
}

void LayoutHome::enter(Workspace& workspace) {
  for (auto& [array, field] : fields_) {
    Storage& working = (*workspace.storage)[array];
    const bool is_whole = workspace.plan().arrays[array].parameter.empty();
    if (!is_whole && !can_work_in_place(workspace, array, field)) {
      allocate_footprint(workspace, array);
      continue;
    }
    in_place_.insert(array);
    const Storage& source = is_whole ? working : field.storage;
    Storage& target = is_whole ? field.storage : working;
    target.view = source.view;
    target.box = is_whole ? source.box : field.room;
    target.deals = source.deals;
  }
  move(workspace, Purpose::Entry);
}

void LayoutHome::leave(Workspace& workspace) { move(workspace, Purpose::Exit); }

void copy_field(Network& network, const Field& from, const Field& to) {
  const int rank = network.rank();
  Messages sends;
  Messages receives;
  for_each_own_run(from, rank, [&](const long* first, long count) {
    split_run(to.layout, first, count, [&](const Cell& cell, const long* index, long length) {
      for (const int owner : to.layout.owners.owners(cell))
        if (from.layout.owners.owner(from.layout.owners.cell_at(index), owner) == rank)
          append_run(sends[owner], from.storage, from.description, index, length);
    });
  });
  for_each_own_run(to, rank, [&](const long* first, long count) {
    split_run(from.layout, first, count, [&](const Cell& cell, const long* index, long length) {
      append_run(receives[from.layout.owners.owner(cell, rank)], to.storage, to.description, index,
                 length);
    });
  });
  Counters counters;
  Courier courier(network.all(), counters);
  exchange(courier, rank, Purpose::Entry, sends, receives);
}

}  // namespace toroid::runtime
