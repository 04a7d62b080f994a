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

Messages LayoutHome::as_owner(int rank, const Border& border, const Crossings& crossings) const {
  Messages messages;
  for (const Crossing& crossing : crossings.owned) {
    const Field& field = fields_.at(crossing.array);
    const int worker = crossing.partner.value_or(rank);
    const auto is_own = [&](const Cell& cell) {
      return field.layout.owners.owner(cell, border.is_entry() ? worker : rank) == rank;
    };
    if (is_in_blocks(field.layout)) {
      if (std::ranges::any_of(field.layout.owners.cells_of(rank), is_own))
        crossing.elements.append_to(messages[worker], field.storage, field.description);
      continue;
    }
    const auto add = [&](const Cell& cell, const long* index, long length) {
      if (is_own(cell))
        append_run(messages[worker], field.storage, field.description, index, length);
    };
    crossing.elements.for_each_run(
        [&](const long* index, long length) { split_run(field.layout, index, length, add); });
  }
  return messages;
}

Messages LayoutHome::as_worker(const Workspace& workspace, const Border& border,
                               const Crossings& crossings) const {
  Messages messages;
  for (const Crossing& crossing : crossings.worked) {
    const Layout& layout = fields_.at(crossing.array).layout;
    const Storage& storage = (*workspace.storage)[crossing.array];
    const plan::Array& description = workspace.plan().arrays[crossing.array];
    if (crossing.partner) {
      crossing.elements.append_to(messages[*crossing.partner], storage, description);
      continue;
    }
    std::optional<Cell> known;
    std::vector<int> owners;
    const auto add = [&](const Cell& cell, const long* index, long length) {
      if (known != cell) owners = border.owners(crossing.array, layout, cell, workspace.rank);
      known = cell;
      for (const int owner : owners)
        append_run(messages[owner], storage, description, index, length);
    };
    crossing.elements.for_each_run(
        [&](const long* index, long length) { split_run(layout, index, length, add); });
  }
  return messages;
}

void LayoutHome::move(Workspace& workspace, Purpose purpose) {
  const Border border{purpose, in_place_};
  auto found = known_->find(border);
  if (found == known_->end())
    found = known_->emplace(border, find_crossings(workspace, fields_, border)).first;
  Messages owned = as_owner(workspace.rank, border, found->second);
  Messages worked = as_worker(workspace, border, found->second);
  if (!are_few(found->second)) known_->erase(found);
  exchange(workspace.courier, workspace.rank, purpose, border.is_entry() ? owned : worked,
           border.is_entry() ? worked : owned);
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
