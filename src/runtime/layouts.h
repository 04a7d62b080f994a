#pragma once

// The caller's distributed arrays, in the runtime's terms.

#include "plan/placement.h"
#include "runtime/storage.h"
// The runtime itself must not define the mark of library mode.
#define TOROID_HAS_LIBRARY_MODE
#include "toroid/library.h"

namespace toroid::runtime {

/// Who has which elements of an array.
struct Layout {
  int dimensions = 0;
  /// From 0 on.
  plan::Box extents;
  /// Its axes are the subscripts that are cut over more than one rank.
  plan::Placement owners;
};

/// Throws std::invalid_argument, naming the cause, unless `given` suits a job of `ranks`.
Layout read_layout(const toroid_layout& given, int ranks);

/// Every rank has all of `extents`.
Layout replicated_layout(const plan::Box& extents, int dimensions, int ranks);

toroid_part part_of(const Layout& layout, int rank);

/// Equal on two ranks if they were given the same layout.
std::vector<long> layout_numbers(const toroid_array& array);

/// One number in each element of a caller's array.
struct Field {
  Layout layout;
  /// For finding elements in `storage`, which has no table of rows.
  plan::Array description;
  Storage storage;
  /// The storage's box with its margins.
  plan::Box room = plan::kNoBox;
};

/// The `bytes` at `offset` in each element of `given`, on `rank`. Throws std::invalid_argument.
Field view_field(const toroid_array& given, Layout layout, int rank, long offset, long bytes);

/// Visits the parts of a run that lie in one cell each.
void split_run(const Layout& layout, const long* index, long length,
               const std::function<void(const plan::Cell&, const long*, long)>& visit);

/// Renumbers the indices of one subscript so that those of each rank are consecutive, which makes a
/// cyclic cut a block one. The elements stay where they are. Returns false, and changes nothing,
/// unless all the `subscripts` are cut alike.
bool renumber(const std::vector<std::pair<Layout*, int>>& subscripts);

}  // namespace toroid::runtime
