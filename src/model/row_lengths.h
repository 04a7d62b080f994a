#pragma once

#include "model/inspector.h"

namespace toroid {

/// Rows that the model takes to be equally long.
struct RowLength {
  Location location;
  /// The array's name.
  std::string rows;
  Extremes extremes;
};

struct EvenRows {
  std::vector<RowLength> lengths;
  /// Finds their extremes; nothing if there are none.
  std::optional<Inspector> inspector;
};

/// Makes loops over rows that keep their own length affine, by giving all rows the length of the
/// shortest. A length is a distance between two pointers, an integer beside a row's pointer, or
/// one element of an array of sizes.
///
///   for (i ...) for (j = 0; j < a[i].size(); ++j)   =>   for (i ...) for (j = 0; j < least; ++j)
///
/// The caller must assume that no row is longer. Throws Refusal.
EvenRows even_out_rows(Program& program);

}  // namespace toroid
