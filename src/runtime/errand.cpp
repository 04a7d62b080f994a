#include "runtime/errand.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace toroid::runtime {
namespace {

struct Mirror {
  Buffer memory;
  /// From an address of rank 0 to the same place in `memory`.
  std::intptr_t shift = 0;
};

/// Empty on rank 0, which works in place.
std::map<long, Mirror>& mirrors() {
  static auto* const all = new std::map<long, Mirror>;
  return *all;
}

std::intptr_t shift_for(const Chore& chore, int rank) {
  if (rank == 0) return 0;
  const auto [entry, is_new] = mirrors().try_emplace(chore.mirror);
  Mirror& mirror = entry->second;
  if (is_new) {
    mirror.memory = Buffer(chore.extent.size(), Buffer::Use::Sparse);
    mirror.shift = reinterpret_cast<std::intptr_t>(mirror.memory.data()) - chore.extent.begin;
  }
  return mirror.shift;
}

Purpose purpose_of(Move::Kind kind) {
  return kind == Move::Kind::Entry ? Purpose::Entry : Purpose::Exit;
}

/// Packs or unpacks `value`, with `copy` for its plain bytes.
template <typename Copy, typename Value>
void transcribe(const Copy& copy, Value& value) {
  const auto each = [&](auto&... parts) { (transcribe(copy, parts), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    copy(static_cast<void*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<Value, Move>) {
    each(value.kind, value.from, value.to, value.bytes);
  } else if constexpr (std::is_same_v<Value, Chore>) {
    each(value.mirror, value.extent, value.moves, value.held_bytes);
  } else if constexpr (std::is_same_v<Value, Resident>) {
    each(value.array, value.mirror, value.view, value.box, value.rows);
  } else if constexpr (std::is_same_v<Value, Errand>) {
    each(value.chores, value.residents);
  } else {
    std::size_t size = value.size();
    each(size);
    value.resize(size);
    for (auto& element : value) each(element);
  }
}

}  // namespace

std::vector<char> Errand::packed() const {
  std::vector<char> bytes;
  Errand copy = *this;
  transcribe(
      [&](const void* part, std::size_t size) {
        bytes.insert(bytes.end(), static_cast<const char*>(part),
                     static_cast<const char*>(part) + size);
      },
      copy);
  return bytes;
}

Errand Errand::unpacked(const std::vector<char>& bytes) {
  Errand errand;
  const char* next = bytes.data();
  transcribe([&](void* part,
                 std::size_t size) { std::memcpy(part, std::exchange(next, next + size), size); },
             errand);
  return errand;
}

Counters run_chores(const Errand& errand, Network& network) {
  const int rank = network.rank();
  // One message for each partner and purpose.
  std::map<std::tuple<bool, int, Purpose>, std::vector<Segment>> messages;
  Counters counters;
  for (const Chore& chore : errand.chores) {
    const std::intptr_t shift = shift_for(chore, rank);
    if (rank != 0 && !chore.held_bytes.empty()) counters.hold(chore.held_bytes[rank]);
    for (const Move& move : chore.moves) {
      if (move.from != rank && move.to != rank) continue;
      std::vector<Segment>& segments =
          messages[{move.from == rank, move.from + move.to - rank, purpose_of(move.kind)}];
      for (const Stripes& stripes : move.bytes)
        append(segments,
               {pointer_to(stripes.begin + shift), static_cast<std::size_t>(stripes.bytes),
                static_cast<std::size_t>(stripes.count), stripes.stride});
    }
  }
  Courier courier(network.all(), counters);
  for (auto& [channel, segments] : messages) {
    const auto [is_send, peer, purpose] = channel;
    (courier.*(is_send ? &Courier::send : &Courier::receive))(peer, purpose, std::move(segments));
  }
  courier.finish();
  for (const Chore& chore : errand.chores)
    if (chore.held_bytes.empty()) mirrors().erase(chore.mirror);
  return counters;
}

void ResidentHome::enter(Workspace& workspace) {
  for (const Resident& resident : errand_->residents) {
    if (workspace.rank == 0) break;
    const plan::Array& array = workspace.plan().arrays[resident.array];
    const auto mirrored = [&, shift = mirrors().at(resident.mirror).shift](const void* address) {
      return pointer_to(reinterpret_cast<std::intptr_t>(address) + shift);
    };
    Storage& storage = (*workspace.storage)[resident.array];
    storage.box = resident.box;
    storage.view = resident.view;
    storage.view.origin = mirrored(resident.view.origin);
    if (array.table_rank() == 0) continue;
    add_row_table(storage, array);
    std::ranges::transform(resident.rows, storage.rows.begin(), mirrored);
  }
  RootHome::enter(workspace);
}

bool ResidentHome::keeps(int array) const {
  return std::ranges::count(errand_->residents, array, &Resident::array) > 0;
}

}  // namespace toroid::runtime
