#pragma once

#include "plan/plan.h"
#include "runtime/memory.h"
#include "runtime/segments.h"
#include "toroid/runtime.h"

namespace toroid::runtime {

/// A subscript of which a rank has blocks of `block` indices, one in every `period`, side by side.
struct Deal {
  long block = 1;
  long period = 1;
};

/// Where a rank keeps the elements of one array that lie in a box.
struct Storage {
  toroid_view view{};
  plan::Box box = plan::kNoBox;
  /// Empty where the view is of the program's own memory.
  Buffer elements;
  /// The bytes of `elements` that are in use.
  std::size_t bytes = 0;
  std::vector<char*> rows;
  /// For each subscript, or empty if all are plain. A kernel can use the view only then.
  std::vector<Deal> deals;
};

/// Dense storage for `box`, in the same order of subscripts on every rank.
Storage allocate(const plan::Array& array, const plan::Box& box,
                 Buffer::Use use = Buffer::Use::Dense);

/// Gives `storage` a table for the rows of its box, all null, and points its view there.
void add_row_table(Storage& storage, const plan::Array& array);

/// The entry of that table for the element at `index`.
char*& row_of(const Storage& storage, const plan::Array& array, const long* index);

char* address_of(const Storage& storage, const plan::Array& array, const long* index);

/// Appends the memory of `length` elements along the last subscript, from `index` on. Requires:
/// they are in one block of a deal.
void append_run(std::vector<Segment>& segments, const Storage& storage, const plan::Array& array,
                const long* index, long length);

}  // namespace toroid::runtime
