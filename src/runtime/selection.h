#pragma once

#include "runtime/storage.h"

namespace toroid::runtime {

/// Elements of one array, collected from sets that may overlap. Each counts once, in the order of
/// subscripts. So two ranks that select the same elements agree on their order, whatever their
/// storage.
class Selection {
 public:
  /// Takes only elements in `box`, which has `rank` sides.
  Selection(const plan::Box& box, int rank) : box_(box), rank_(rank) {}

  void add(const plan::Piece& piece, const plan::Symbols& symbols);
  /// Requires the same box.
  void remove(Selection& other);

  void for_each_run(const plan::RunVisitor& visit);

  /// Appends the memory that `storage` has for the elements.
  void append_to(std::vector<Segment>& segments, const Storage& storage, const plan::Array& array);

 private:
  /// The positions in the box of the first element, and of the one after the last.
  using Run = std::pair<__int128_t, __int128_t>;

  void merge_runs();

  plan::Box box_;
  int rank_;
  std::vector<Run> runs_;
};

}  // namespace toroid::runtime
