#pragma once

#include "runtime/storage.h"

namespace toroid::runtime {

/// Elements of one array, collected from sets that may overlap. Each counts once, in the order of
/// subscripts. So two ranks that select the same elements agree on their order, whatever their
/// storage. A set that is a box costs the same at any size.
class Selection {
 public:
  /// Takes only elements in `box`, which has `rank` sides.
  Selection(const plan::Box& box, int rank) : box_(box), sides_(std::max(rank, 1)) {}

  void add(const plan::Piece& piece, const plan::Symbols& symbols);
  /// Leaves out all that was added to `other`, whenever it is added here.
  void remove(const Selection& other);

  /// The number that it stores, as a measure of its memory. With none, it has no elements.
  [[nodiscard]] std::size_t boxes() const { return is_hole_.size(); }

  void for_each_run(const plan::RunVisitor& visit) const;

  /// Appends the memory that `storage` has for the elements.
  void append_to(std::vector<Segment>& segments, const Storage& storage,
                 const plan::Array& array) const;

 private:
  /// Values of one subscript for which the later ones have the same values.
  struct Slab {
    plan::Range range;
    std::vector<Slab> inner;
    bool operator==(const Slab& other) const {
      return range == other.range && inner == other.inner;
    }
  };
  /// Gets a run, and the number of consecutive rows that have just that run.
  using RowsVisitor = std::function<void(const long*, long, long)>;

  [[nodiscard]] std::vector<Slab> slabs_of(std::vector<std::size_t> boxes, int side) const;
  void for_each_rows(bool joins_rows, const RowsVisitor& visit) const;

  plan::Box box_;
  int sides_;
  /// Box after box, each with `sides_` ranges.
  std::vector<plan::Range> ranges_;
  std::vector<bool> is_hole_;
};

}  // namespace toroid::runtime
