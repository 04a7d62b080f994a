#include "runtime/storage.h"

#include <algorithm>
#include <cstring>

namespace toroid::runtime {
namespace {

long checked_product(long left, long right) {
  long product = 0;
  if (__builtin_mul_overflow(left, right, &product)) throw std::bad_alloc();
  return product;
}

/// Sets the strides of dimensions [first, end) and returns the number of elements that they span.
long lay_out(Storage& storage, const plan::Array& array, int first, int end) {
  long span = 1;
  for (int at = end - 1; at >= first; --at) {
    const long stride = array.strides[at] != 0 ? array.strides[at] : span;
    const long size = storage.box.sides[at].size();
    storage.view.stride[at] = stride;
    span = std::max(checked_product(size, stride), (size - 1) * stride + span);
  }
  return span;
}

long offset_of(const Storage& storage, const long* index, int first, int end) {
  long offset = 0;
  for (int at = first; at < end; ++at) offset += index[at] * storage.view.stride[at];
  return offset;
}

long corner_offset(const Storage& storage, int first, int end) {
  std::array<long, TOROID_MAX_RANK> corner{};
  for (int at = first; at < end; ++at) corner[at] = storage.box.sides[at].lo;
  return offset_of(storage, corner.data(), first, end);
}

}  // namespace

void add_row_table(Storage& storage, const plan::Array& array) {
  storage.rows.resize(lay_out(storage, array, 0, array.table_rank()));
  storage.view.origin =
      static_cast<void*>(storage.rows.data() - corner_offset(storage, 0, array.table_rank()));
}

Storage allocate(const plan::Array& array, const plan::Box& box) {
  Storage storage;
  storage.box = box;
  if (box.empty) return storage;
  const int table = array.table_rank();
  const long row_bytes = checked_product(lay_out(storage, array, table, array.rank()), array.bytes);
  if (table > 0) add_row_table(storage, array);
  storage.bytes = checked_product(row_bytes, table > 0 ? std::ssize(storage.rows) : 1);
  storage.elements = Buffer(storage.bytes);
  char* const origin =
      storage.elements.data() - corner_offset(storage, table, array.rank()) * array.bytes;
  if (table == 0) storage.view.origin = origin;
  for (std::size_t row = 0; row < storage.rows.size(); ++row)
    storage.rows[row] = origin + row * row_bytes;
  return storage;
}

char*& row_of(const Storage& storage, const plan::Array& array, const long* index) {
  return static_cast<char**>(storage.view.origin)[offset_of(storage, index, 0, array.table_rank())];
}

char* address_of(const Storage& storage, const plan::Array& array, const long* index) {
  char* const origin = array.table_rank() > 0 ? row_of(storage, array, index)
                                              : static_cast<char*>(storage.view.origin);
  return origin + offset_of(storage, index, array.table_rank(), array.rank()) * array.bytes;
}

Selection::Selection(const Storage& storage, const plan::Array& array)
    : storage_(&storage), array_(&array) {}

// Each side counts one more than it has, so that no run reaches into the next row.
void Selection::add(const plan::Piece& piece, const plan::Symbols& symbols) {
  plan::for_each_run(piece, symbols, [&](const long* index, long length) {
    __int128_t position = 0;
    for (int at = 0; at < array_->rank(); ++at)
      position = position * (storage_->box.sides[at].size() + 1) +
                 (index[at] - storage_->box.sides[at].lo);
    runs_.emplace_back(position, length);
  });
}

void Selection::append_to(std::vector<Segment>& segments) {
  const auto append = [&](char* address, std::size_t bytes) {
    if (!segments.empty() && segments.back().address + segments.back().bytes == address)
      segments.back().bytes += bytes;
    else
      segments.push_back({address, bytes});
  };
  if (!std::ranges::is_sorted(runs_)) std::ranges::sort(runs_);
  const int last = array_->rank() - 1;
  const bool is_dense =
      last < 0 || (last >= array_->table_rank() && storage_->view.stride[last] == 1);
  __int128_t done = 0;
  for (const auto& [start, count] : runs_) {
    __int128_t position = std::max(start, done);
    const auto length = static_cast<long>(start + count - position);
    if (length <= 0) continue;
    done = start + count;
    std::array<long, TOROID_MAX_RANK> index{};
    for (int at = last; at >= 0; --at) {
      const long side = storage_->box.sides[at].size() + 1;
      const __int128_t outer = at == 0 ? 0 : position / side;
      index[at] = storage_->box.sides[at].lo + static_cast<long>(position - outer * side);
      position = outer;
    }
    if (is_dense) append(address_of(*storage_, *array_, index.data()), length * array_->bytes);
    for (long element = 0; !is_dense && element < length; ++element, ++index[last])
      append(address_of(*storage_, *array_, index.data()), array_->bytes);
  }
}

std::size_t total_bytes(const std::vector<Segment>& segments) {
  std::size_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.bytes;
  return bytes;
}

void copy_segments(const std::vector<Segment>& to, const std::vector<Segment>& from) {
  auto source = from.begin();
  std::size_t used = 0;
  for (const Segment& target : to)
    for (std::size_t filled = 0; filled < target.bytes;) {
      const std::size_t bytes = std::min(target.bytes - filled, source->bytes - used);
      std::memcpy(target.address + filled, source->address + used, bytes);
      filled += bytes;
      used += bytes;
      if (used < source->bytes) continue;
      ++source;
      used = 0;
    }
}

}  // namespace toroid::runtime
