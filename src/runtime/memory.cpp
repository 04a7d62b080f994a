#include "runtime/memory.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

#include "toroid/runtime.h"

namespace toroid::runtime {
namespace {

constexpr std::size_t kVectorBytes = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
/// A virtual machine often lacks backing for free huge pages, which a short call cannot earn back.
constexpr std::size_t kHugePagesFrom = std::size_t{6} << 20;
constexpr std::size_t kPage = 4096;

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

struct Pool {
  std::mutex mutex;
  std::map<Buffer::Use, std::multimap<std::size_t, char*>> unused;
};

/// Never destroyed: threads give their scratch memory back as late as the end of the process.
Pool& pool() {
  static Pool* const instance = [] {
    pthread_atfork([] { pool().mutex.lock(); }, [] { pool().mutex.unlock(); },
                   [] { pool().mutex.unlock(); });
    return new Pool;
  }();
  return *instance;
}

char* map_pages(std::size_t bytes) {
  void* mapped = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  char* const start = static_cast<char*>(mapped);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (skipped > 0) munmap(start, skipped);
  munmap(start + skipped + bytes, kHugePage - skipped);

  return start + skipped;
}

/// Reuses a buffer of up to twice the size. Otherwise the smaller ones have been outgrown, and go.
char* take_pages(std::size_t& bytes, std::size_t wanted, Buffer::Use use) {
  const std::scoped_lock lock(pool().mutex);
  auto& unused = pool().unused[use];
  if (const auto fitting = unused.lower_bound(bytes);
      fitting != unused.end() && fitting->first <= 2 * bytes) {
    bytes = fitting->first;
    return unused.extract(fitting).mapped();
  }
  for (std::size_t freed = 0; freed < bytes && !unused.empty(); unused.erase(unused.begin())) {
    munmap(unused.begin()->second, unused.begin()->first);
    freed += unused.begin()->first;
  }
  char* const pages = map_pages(bytes);
  if (use == Buffer::Use::Sparse)
    madvise(pages, bytes, MADV_NOHUGEPAGE);
  else if (bytes >= kHugePagesFrom)
    madvise(pages, bytes, MADV_HUGEPAGE);
  else  // One call is cheaper than a fault for each small page.
    madvise(pages, wanted, MADV_POPULATE_WRITE);
  return pages;
}

}  // namespace

Buffer::Buffer(std::size_t bytes, Use use) {
  const int error = errno;
  const std::size_t wanted = bytes;
  const bool is_pooled = bytes >= kPooledBytes;
  bytes = round_up(std::max<std::size_t>(bytes, 1), is_pooled ? kHugePage : kVectorBytes);
  char* memory = is_pooled ? take_pages(bytes, wanted, use)
                           : static_cast<char*>(std::aligned_alloc(kVectorBytes, bytes));
  if (memory == nullptr) throw std::bad_alloc();
  memory_ = {memory, Release{bytes, use}};
  errno = error;
}

void Buffer::Release::operator()(char* memory) const {
  if (bytes < kHugePage) {
    std::free(memory);
    return;
  }
  const std::scoped_lock lock(pool().mutex);
  pool().unused[use].emplace(bytes, memory);
}

void expect_writes(char* begin, char* end) {
  begin += -reinterpret_cast<std::uintptr_t>(begin) % kHugePage;
  if (end - begin < static_cast<std::ptrdiff_t>(kHugePage)) return;
  const int error = errno;
  madvise(begin, (end - begin) / kHugePage * kHugePage, MADV_HUGEPAGE);
  errno = error;
}

bool is_in_memory(char* address) {
  unsigned char state = 1;
  mincore(address - reinterpret_cast<std::uintptr_t>(address) % kPage, 1, &state);
  return (state & 1) != 0;
}

std::size_t claim_pages(const std::vector<Segment>& used) {
  std::vector<Segment> spans;
  for_each_row(used, [&](char* row, std::size_t bytes) {
    char* const begin = row - reinterpret_cast<std::uintptr_t>(row) % kPage;
    if (spans.empty() || begin > spans.back().address + spans.back().bytes)
      spans.push_back({begin, 0});
    spans.back().bytes = round_up(row + bytes - spans.back().address, kPage);
  });
  for (const Segment& span : spans)
    if (span.bytes >= kHugePagesFrom) expect_writes(span.address, span.address + span.bytes);
  return total_bytes(spans);
}

}  // namespace toroid::runtime

void* toroid_scratch(int slot, long bytes) {
  using namespace toroid::runtime;
  // A region may run in a destructor, after the thread's own objects are gone; a key's destructor
  // runs later.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* slots) { delete static_cast<std::vector<Buffer>*>(slots); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new std::vector<Buffer>);
  auto& slots = *static_cast<std::vector<Buffer>*>(pthread_getspecific(key));
  if (slot >= std::ssize(slots)) slots.resize(slot + 1);
  const auto wanted = static_cast<std::size_t>(std::max(bytes, 1L));
  // A slot tends to grow, and a pooled buffer has room for that which costs nothing until then.
  if (slots[slot].size() < wanted)
    slots[slot] = Buffer(wanted < kPooledBytes / 8 ? wanted : std::max(wanted, kPooledBytes));
  return slots[slot].data();
}
