#include "runtime/storage.h"

#include <algorithm>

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

Storage allocate(const plan::Array& array, const plan::Box& box, Buffer::Use use) {
  Storage storage;
  storage.box = box;
  if (box.empty) return storage;
  const int table = array.table_rank();
  const long row_bytes = checked_product(lay_out(storage, array, table, array.rank()), array.bytes);
  if (table > 0) add_row_table(storage, array);
  storage.bytes = checked_product(row_bytes, table > 0 ? std::ssize(storage.rows) : 1);
  storage.elements = Buffer(storage.bytes, use);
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

void append_run(std::vector<Segment>& segments, const Storage& storage, const plan::Array& array,
                const long* index, long length) {
  std::array<long, TOROID_MAX_RANK> local{};
  std::copy_n(index, array.rank(), local.begin());
  for (std::size_t at = 0; at < storage.deals.size(); ++at) {
    const auto [block, period] = storage.deals[at];
    local[at] = index[at] / (block * period) * block + index[at] % block;
  }
  const int last = array.rank() - 1;
  const auto bytes = static_cast<std::size_t>(array.bytes);
  if (last < 0 || last >= array.table_rank()) {
    append(segments,
           {address_of(storage, array, local.data()), bytes, static_cast<std::size_t>(length),
            last < 0 ? 0 : storage.view.stride[last] * array.bytes});
    return;
  }
  for (long element = 0; element < length; ++element, ++local[last])
    append(segments, {address_of(storage, array, local.data()), bytes});
}

}  // namespace toroid::runtime
