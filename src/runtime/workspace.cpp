#include "runtime/workspace.h"

namespace toroid::runtime {
namespace {

/// A footprint that fills this much of its box gets all of it.
constexpr double kDenseShare = 0.8;

}  // namespace

Workspace::Workspace(const Call& own_call, const plan::Symbols& sizes, std::vector<Storage>& arrays)
    : call(&own_call),
      rank(own_call.network == nullptr ? 0 : own_call.network->rank()),
      symbols(sizes),
      storage(&arrays),
      courier(own_call.network == nullptr ? MPI_COMM_NULL : own_call.network->all(), counters) {
  arrays.resize(plan().arrays.size());
}

void for_each_set(Workspace& workspace, Kind kind, int rank,
                  const std::function<void(const plan::Elements&)>& visit) {
  for (int phase = 0; phase < std::ssize(workspace.plan().phases); ++phase) {
    const std::vector<plan::Elements>& list = workspace.phase(phase).*kind;
    if (list.empty() || rank >= workspace.folding().grid().size() ||
        (kind == &plan::Phase::exit && !workspace.folding().placement(phase).is_first_copy(rank)))
      continue;
    for (const plan::Box& block : workspace.folding().blocks(phase, rank)) {
      workspace.symbols.set_block(plan::Symbols::kBlock, block);
      for (const plan::Elements& elements : list) visit(elements);
    }
  }
}

plan::Box footprint(Workspace& workspace, int array) {
  plan::Box box = plan::kNoBox;
  for_each_set(workspace, &plan::Phase::holds, workspace.rank, [&](const plan::Elements& held) {
    if (held.array == array) box = hull(box, bounding_box(held.piece, workspace.symbols));
  });
  return box;
}

void allocate_footprint(Workspace& workspace, int array) {
  const plan::Array& description = workspace.plan().arrays[array];
  const plan::Box box = footprint(workspace, array);
  const auto for_each_piece = [&](const std::function<void(const plan::Piece&)>& visit) {
    for_each_set(workspace, &plan::Phase::holds, workspace.rank, [&](const plan::Elements& held) {
      if (held.array == array) visit(held.piece);
    });
  };
  const double volume = box.volume(description.rank());
  bool is_dense = volume * static_cast<double>(description.bytes) < kPooledBytes;
  if (!is_dense)
    for_each_piece([&](const plan::Piece& piece) {
      is_dense = is_dense || estimate_volume(piece, workspace.symbols) >= kDenseShare * volume;
    });

  Storage& storage = (*workspace.storage)[array] =
      allocate(description, box, is_dense ? Buffer::Use::Dense : Buffer::Use::Sparse);
  if (!is_dense) {
    Selection used(box, description.rank());
    for_each_piece([&](const plan::Piece& piece) { used.add(piece, workspace.symbols); });
    std::vector<Segment> segments;
    used.append_to(segments, storage, description);
    storage.bytes = std::min(storage.bytes, claim_pages(segments));
  }
  workspace.counters.hold(static_cast<long>(storage.bytes));
}

void Parcel::add(const plan::Elements& elements) {
  selections_
      .try_emplace(elements.array, (*workspace_->storage)[elements.array].box,
                   workspace_->plan().arrays[elements.array].rank())
      .first->second.add(elements.piece, workspace_->symbols);
}

void Parcel::remove(const Parcel& other) {
  for (const auto& [array, selection] : other.selections_)
    if (const auto own = selections_.find(array); own != selections_.end())
      own->second.remove(selection);
}

std::vector<Segment> Parcel::segments() const {
  std::vector<Segment> all;
  for (const auto& [array, selection] : selections_)
    selection.append_to(all, (*workspace_->storage)[array], workspace_->plan().arrays[array]);
  return all;
}

}  // namespace toroid::runtime
