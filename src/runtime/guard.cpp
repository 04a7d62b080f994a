#include "runtime/guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cstring>

#include "runtime/environment.h"

// AddressSanitizer defines it, in programs that are built with it.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((weak, visibility("default"))) void* __asan_region_is_poisoned(
    void* begin, std::size_t size);

namespace toroid::runtime {
namespace {

constexpr long kMaxSize = 1L << 48;
constexpr long kMaxNarrowIndex = 1L << 31;

Wide number_of(const volatile void* address) { return reinterpret_cast<std::intptr_t>(address); }

char* bytes_at(const toroid_argument& argument) {
  return static_cast<char*>(const_cast<void*>(argument.address));
}

/// The bytes that dimensions from `first` on cover, relative to element 0.
Span span_of(const plan::Array& array, const plan::Box& box, const toroid_argument& argument,
             int first, int position) {
  Span span{0, array.bytes, position, nullptr};
  for (int at = first; at < array.rank(); ++at) {
    const Wide low = Wide{box.sides[at].lo} * argument.stride[at];
    const Wide high = Wide{box.sides[at].hi} * argument.stride[at];
    span.begin += std::min(low, high);
    span.end += std::max(low, high);
  }
  return span;
}

/// Different subscripts give different elements if each stride steps over all that the smaller ones
/// span.
bool is_one_to_one(const plan::Array& array, const plan::Box& box,
                   const toroid_argument& argument) {
  for (int at = array.table_rank(); at < array.rank(); ++at) {
    const long stride = std::abs(argument.stride[at]);
    Wide inner = array.bytes;
    for (int other = array.table_rank(); other < array.rank(); ++other)
      if (other != at && std::abs(argument.stride[other]) <= stride)
        inner += Wide{box.sides[other].size() - 1} * std::abs(argument.stride[other]);
    if (box.sides[at].size() > 1 && stride < inner) return false;
  }
  return true;
}

/// Follows the pointers to each row that the region touches, and notes the part that it touches.
bool view_rows(const plan::Array& array, const plan::Symbols& sizes,
               const toroid_argument& argument, int position, Storage& storage,
               std::vector<Span>& spans) {
  // A condition on data may be all that keeps the program from a pointer that leads nowhere.
  if (array.uncertain && !(plan::bounding_box(array.valid, sizes).volume(array.table_rank()) ==
                           storage.box.volume(array.table_rank())))
    return false;
  add_row_table(storage, array);
  std::vector<Span> rows(storage.rows.size(), {Wide{1} << 100, 0, position, nullptr});
  const int last = array.rank() - 1;
  const auto visit = [&](const long* index, long length) {
    char* row = bytes_at(argument);
    plan::Box run;
    for (int at = 0; at <= last; ++at)
      run.sides[at] = {index[at], index[at] + (at == last ? length - 1 : 0)};
    for (int at = 0; at < array.table_rank(); ++at) {
      row += index[at] * argument.stride[at];
      if (array.pointers[at] >= 0)
        std::memcpy(static_cast<void*>(&row), row + array.pointers[at], sizeof row);
    }
    char*& entry = row_of(storage, array, index);
    entry = row + array.offset;
    const Span part = span_of(array, run, argument, array.table_rank(), position);
    Span& whole = rows[&entry - storage.rows.data()];
    whole = {std::min(whole.begin, number_of(entry) + part.begin),
             std::max(whole.end, number_of(entry) + part.end), position, row};
  };
  for (const plan::Piece& piece : array.touches)
    plan::for_each_run(piece, sizes, [&](const long* index, long length) {
      std::array<long, TOROID_MAX_RANK> point{};
      std::copy_n(index, array.rank(), point.begin());
      if (last >= array.table_rank()) visit(index, length);
      for (; last < array.table_rank() && point[last] < index[last] + length; ++point[last])
        visit(point.data(), 1);
    });
  std::ranges::copy_if(rows, std::back_inserter(spans),
                       [](const Span& row) { return row.begin < row.end; });
  return true;
}

/// The kernel reports memory that is not there, instead of ending the process.
bool is_readable(char* begin, const char* end) {
  const Undisturbed scope;
  if (__asan_region_is_poisoned != nullptr &&
      __asan_region_is_poisoned(begin, end - begin) != nullptr)
    return false;
  begin -= number_of(begin) % getpagesize();
  return madvise(begin, end - begin, MADV_POPULATE_READ) == 0;
}

/// Asks the kernel only about a page that it has not seen lately, which keeps small calls cheap.
bool is_mapped(const char* address) {
  constexpr std::uintptr_t kSmallestPage = 4096;
  static std::array<std::atomic<std::uintptr_t>, 256> seen;
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t last_byte = number | (kSmallestPage - 1);
  std::atomic<std::uintptr_t>& slot = seen[number / kSmallestPage % seen.size()];
  if (slot.load(std::memory_order_relaxed) == last_byte) return true;
  const Undisturbed scope;
  unsigned char is_in_core = 0;
  if (mincore(const_cast<char*>(address) - number % getpagesize(), 1, &is_in_core) != 0 &&
      errno == ENOMEM)
    return false;
  slot.store(last_byte, std::memory_order_relaxed);
  return true;
}

/// Fields of the same structs lie between each other without overlapping.
bool any_conflict(const plan::Region& region, std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  for (auto span = spans.begin(); span != spans.end(); ++span) {
    const plan::Array& first = region.arguments[span->array];
    for (auto later = span + 1; later != spans.end() && later->begin < span->end; ++later) {
      const plan::Array& second = region.arguments[later->array];
      const bool are_siblings = first.family != 0 && first.family == second.family &&
                                first.offset != second.offset && span->base == later->base;
      if ((first.written || second.written) && !are_siblings) return true;
    }
  }
  return false;
}

}  // namespace

bool sizes_are_safe(const plan::Region& region, const plan::Symbols& sizes) {
  for (int at = 0; at < std::ssize(region.sizes); ++at)
    if (sizes[at] >= kMaxSize || sizes[at] < (region.size_is_unsigned[at] ? 0 : -kMaxSize))
      return false;
  bool is_violated = false;
  for (const plan::Piece& piece : region.violations)
    plan::for_each_run(piece, sizes, [&](const long*, long) { is_violated = true; });
  return !is_violated;
}

std::optional<std::vector<Span>> view_arguments(const plan::Region& region,
                                                const plan::Symbols& sizes,
                                                const std::vector<plan::Box>& footprints,
                                                const toroid_argument* arguments,
                                                std::vector<Storage>& storage) {
  if (region.needs_traps_off && fegetexcept() != 0) return {};
  std::vector<Span> spans;
  spans.reserve(region.arguments.size());
  for (int position = 0; position < std::ssize(region.arguments); ++position) {
    const plan::Array& array = region.arguments[position];
    const toroid_argument& argument = arguments[position];
    Storage& own = storage[position];
    own.box = footprints[position];
    own.view.origin = array.is_value()
                          ? const_cast<char*>(field_or_zeros(argument.address, array.offset))
                          : bytes_at(argument) + array.offset;
    if (own.box.empty) continue;
    for (int at = array.table_rank(); at < array.rank(); ++at) {
      own.view.stride[at] = argument.stride[at] >> __builtin_ctzl(array.bytes);
      if (own.view.stride[at] * array.bytes != argument.stride[at]) return {};
    }
    const Span span = span_of(array, own.box, argument, array.table_rank(), position);
    if (array.narrow && (span.begin < 0 || span.end > Wide{kMaxNarrowIndex} * array.bytes))
      return {};
    if (array.written && !is_one_to_one(array, own.box, argument)) return {};
    if (array.table_rank() > 0) {
      if (!view_rows(array, sizes, argument, position, own, spans)) return {};
      continue;
    }
    spans.push_back({number_of(own.view.origin) + span.begin, number_of(own.view.origin) + span.end,
                     position, bytes_at(argument)});
    char* const origin = static_cast<char*>(own.view.origin);
    if (array.read_ahead && array.uncertain && !is_readable(origin + span.begin, origin + span.end))
      return {};
  }
  if (any_conflict(region, spans)) return {};
  return spans;
}

const char* field_or_zeros(const volatile void* base, long offset) {
  alignas(32) static constexpr std::array<char, 32> kZeros{};
  if (base == nullptr) return kZeros.data();
  const char* const field = static_cast<const char*>(const_cast<const void*>(base)) + offset;
  return is_mapped(field) ? field : kZeros.data();
}

}  // namespace toroid::runtime
