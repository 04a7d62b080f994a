// A distributed array that owns its elements, for C++ callers of `toroid --library` routines.
#ifndef TOROID_ARRAY_H
#define TOROID_ARRAY_H

#include <toroid/library.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <stdexcept>
#include <vector>

namespace toroid {

inline toroid_dimension whole(long extent) { return {extent, TOROID_WHOLE, 0}; }
inline toroid_dimension block(long extent) { return {extent, TOROID_BLOCK, 0}; }
inline toroid_dimension cyclic(long extent, long block = 1) {
  return {extent, TOROID_CYCLIC, block};
}

/// For example `layout({block(n), cyclic(m, 64)}, {2, 3})`.
inline toroid_layout layout(std::initializer_list<toroid_dimension> dimensions,
                            std::initializer_list<int> grid = {}) {
  if (dimensions.size() > TOROID_MAX_RANK || grid.size() > TOROID_MAX_AXES)
    throw std::invalid_argument("a layout has at most 8 dimensions, and a grid 3");
  toroid_layout made{};
  made.dimensions = static_cast<int>(dimensions.size());
  std::copy(dimensions.begin(), dimensions.end(), made.dimension);
  std::copy(grid.begin(), grid.end(), made.grid);
  return made;
}

/// Throws std::invalid_argument if a function of the C interface, or a routine, failed.
inline void check(int status) {
  if (status != 0) throw std::invalid_argument(toroid_error_text());
}

/// Converts to the `toroid_array*` that routines take. Its elements start as T().
template <typename T>
class Array {
 public:
  using Index = std::array<long, TOROID_MAX_RANK>;

  /// Each dimension gets `margin` spare indices at both ends, for the halos of a stencil.
  Array(MPI_Comm communicator, const toroid_layout& layout, long margin = 0)
      : communicator_(communicator) {
    check(toroid_find_part(communicator, &layout, &part_));
    long count = 1;
    for (int at = layout.dimensions - 1; at >= 0; --at) {
      array_.margin[at] = margin;
      array_.stride[at] = count;
      count *= part_.extent[at] + 2 * margin;
    }
    elements_.resize(static_cast<std::size_t>(count));
    array_.layout = layout;
    array_.element_bytes = sizeof(T);
    array_.data = elements_.data();
  }
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() = default;

  operator toroid_array*() { return &array_; }
  operator const toroid_array*() const { return &array_; }

  /// This rank's elements with their margins, and which they are.
  T* data() { return elements_.data(); }
  [[nodiscard]] const T* data() const { return elements_.data(); }
  [[nodiscard]] const toroid_part& part() const { return part_; }

  /// Calls `visit(index, element)` for each element of this rank, with its global subscripts.
  template <typename Visit>
  void for_each(Visit visit) {
    Index local{};
    Index global{};
    for (long count = 0; count < part_.elements; ++count) {
      long offset = 0;
      for (int at = 0; at < array_.layout.dimensions; ++at) {
        global[at] = toroid_global_index(&part_, at, local[at]);
        offset += (local[at] + array_.margin[at]) * array_.stride[at];
      }
      visit(static_cast<const Index&>(global), data()[offset]);
      for (int at = array_.layout.dimensions - 1; at >= 0 && ++local[at] == part_.extent[at]; --at)
        local[at] = 0;
    }
  }

  /// The same elements in another layout. Collective.
  [[nodiscard]] Array in_layout(const toroid_layout& layout) const {
    Array copy(communicator_, layout);
    check(toroid_copy(communicator_, *this, copy));
    return copy;
  }

 private:
  MPI_Comm communicator_;
  toroid_part part_{};
  std::vector<T> elements_;
  toroid_array array_{};
};

}  // namespace toroid

#endif
