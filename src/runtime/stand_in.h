#pragma once

#include "runtime/storage.h"

namespace toroid::runtime {

/// A copy of an array that the region reaches only under conditions on data, such as y in
/// `if (x[i] > 0) y[i] = 1`. Part of its footprint may not exist or may belong to something else.
/// Ranks can pass the copy around freely; only the elements that change go back to the program.
class StandIn {
 public:
  /// Points `storage` at a copy of its elements. Nothing if some of them cannot be read.
  static std::optional<StandIn> replace(Storage& storage, const plan::Array& array);

  void write_back() const;

 private:
  StandIn(char* original, std::size_t bytes, std::size_t element_bytes);

  char* original_;
  std::size_t bytes_;
  std::size_t element_bytes_;
  Buffer copy_;
  Buffer before_;
};

}  // namespace toroid::runtime
