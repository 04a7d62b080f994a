#pragma once

#include <cstddef>
#include <memory>

namespace toroid::runtime {

/// Uninitialised memory, aligned for vectors. A large buffer costs only the pages that are touched,
/// and goes back to a pool, because fresh pages are several times slower than used ones.
class Buffer {
 public:
  Buffer() = default;
  /// Throws std::bad_alloc.
  explicit Buffer(std::size_t bytes);

  [[nodiscard]] char* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }

 private:
  struct Release {
    std::size_t bytes;
    void operator()(char* memory) const;
  };
  std::unique_ptr<char, Release> memory_;
};

/// Asks for huge pages where the program's own memory is about to be written for the first time.
void expect_writes(char* begin, char* end);

}  // namespace toroid::runtime
