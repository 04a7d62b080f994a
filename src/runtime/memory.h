#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/segments.h"

namespace toroid::runtime {

/// Smaller buffers come from malloc.
constexpr std::size_t kPooledBytes = std::size_t{256} << 10;

/// Uninitialised memory, aligned for vectors. A large buffer costs only the pages that are touched,
/// and goes back to a pool, because fresh pages are several times slower than used ones.
class Buffer {
 public:
  /// Much of a sparse buffer is never touched.
  enum class Use : std::uint8_t { Dense, Sparse };

  Buffer() = default;
  /// Throws std::bad_alloc.
  explicit Buffer(std::size_t bytes, Use use = Use::Dense);

  [[nodiscard]] char* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }

 private:
  struct Release {
    std::size_t bytes;
    Use use;
    void operator()(char* memory) const;
  };
  std::unique_ptr<char, Release> memory_;
};

/// Asks for huge pages where the program's own memory is about to be written for the first time.
void expect_writes(char* begin, char* end);

/// Likewise for the parts of a sparse buffer that are in use, in ascending order. Returns the bytes
/// of the pages that they touch.
std::size_t claim_pages(const std::vector<Segment>& used);

/// False for a page that nothing has touched yet.
bool is_in_memory(char* address);

}  // namespace toroid::runtime
