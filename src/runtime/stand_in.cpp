#include "runtime/stand_in.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace toroid::runtime {
namespace {

/// Like memcpy, but the kernel reports memory that is not there instead of ending the process.
bool copy_if_readable(char* to, char* from, std::size_t bytes) {
  while (bytes > 0) {
    const iovec local{to, bytes};
    const iovec remote{from, bytes};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (copied <= 0) return false;
    to += copied;
    from += copied;
    bytes -= copied;
  }
  return true;
}

}  // namespace

StandIn::StandIn(char* original, std::size_t bytes, std::size_t element_bytes)
    : original_(original), bytes_(bytes), element_bytes_(element_bytes), copy_(bytes) {}

std::optional<StandIn> StandIn::replace(Storage& storage, const plan::Array& array) {
  if (array.table_rank() > 0) return {};
  std::array<long, TOROID_MAX_RANK> first{};
  std::array<long, TOROID_MAX_RANK> last{};
  for (int at = 0; at < array.rank(); ++at) {
    first[at] = storage.box.sides[at].lo;
    last[at] = storage.box.sides[at].hi;
    if (storage.view.stride[at] < 0) std::swap(first[at], last[at]);
  }
  char* const begin = address_of(storage, array, first.data());
  StandIn stand_in(begin, address_of(storage, array, last.data()) + array.bytes - begin,
                   array.bytes);
  if (!copy_if_readable(stand_in.copy_.data(), begin, stand_in.bytes_)) return {};
  if (array.written) {
    stand_in.before_ = Buffer(stand_in.bytes_);
    std::memcpy(stand_in.before_.data(), stand_in.copy_.data(), stand_in.bytes_);
  }
  storage.view.origin = stand_in.copy_.data() + (static_cast<char*>(storage.view.origin) - begin);
  return stand_in;
}

void StandIn::write_back() const {
  for (std::size_t at = 0; before_.size() > 0 && at < bytes_; at += element_bytes_)
    if (std::memcmp(copy_.data() + at, before_.data() + at, element_bytes_) != 0)
      std::memcpy(original_ + at, copy_.data() + at, element_bytes_);
}

}  // namespace toroid::runtime
