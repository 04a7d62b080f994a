#pragma once

#include "plan/plan.h"
#include "runtime/memory.h"
#include "toroid/runtime.h"

namespace toroid::runtime {

/// Bytes that lie one after another.
struct Segment {
  char* address = nullptr;
  std::size_t bytes = 0;
};

/// Where a rank keeps the elements of one array that lie in a box.
struct Storage {
  toroid_view view{};
  plan::Box box = plan::kNoBox;
  /// Empty where the view is of the program's own memory.
  Buffer elements;
  /// The bytes of `elements` that the box covers.
  std::size_t bytes = 0;
  std::vector<char*> rows;
};

/// Dense storage for `box`, in the same order of subscripts on every rank.
Storage allocate(const plan::Array& array, const plan::Box& box);

/// Gives `storage` a table for the rows of its box, all null, and points its view there.
void add_row_table(Storage& storage, const plan::Array& array);

/// The entry of that table for the element at `index`.
char*& row_of(const Storage& storage, const plan::Array& array, const long* index);

char* address_of(const Storage& storage, const plan::Array& array, const long* index);

/// Collects elements of one array, from sets that may overlap.
class Selection {
 public:
  Selection(const Storage& storage, const plan::Array& array);

  /// Requires: the elements are in the storage's box.
  void add(const plan::Piece& piece, const plan::Symbols& symbols);

  /// Appends the memory of each element once, in the order of subscripts. So two ranks that select
  /// the same elements agree on their order, whatever their storage.
  void append_to(std::vector<Segment>& segments);

 private:
  /// The position of the first element in the box, and the number of elements.
  using Run = std::pair<__int128_t, long>;

  const Storage* storage_;
  const plan::Array* array_;
  std::vector<Run> runs_;
};

std::size_t total_bytes(const std::vector<Segment>& segments);

/// Requires equal totals.
void copy_segments(const std::vector<Segment>& to, const std::vector<Segment>& from);

}  // namespace toroid::runtime
