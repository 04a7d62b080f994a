#pragma once

// Who computes what under the user's layouts: an instance runs where the element that it writes is.

#include "mapping/mapping.h"
#include "mapping/steering.h"

namespace toroid {

/// What one dimension of the grid does with an array or a statement.
struct GridUse {
  Spread spread;
  /// Unless it is replicated: which of Ownership's ranges it cuts.
  int range = 0;

  [[nodiscard]] bool is_cut() const { return spread.kind != Spread::Kind::Replicated; }
  friend bool operator==(const GridUse&, const GridUse&) = default;
};

/// The ranks that have each instance of a statement, or each element of an array. Along the
/// dimensions of the grid that it does not use, that is the first; by default, rank 0 has all.
struct Owner {
  std::vector<GridUse> uses;
  /// One for each use that is cut.
  std::vector<isl::aff> coordinates;
};

/// Whether both ends of each of `pairs` are on the same ranks, for any sizes and grid.
bool are_together(const Owner& from, const Owner& to, const isl::map& pairs);

/// Whether each rank that has the second of one of `pairs` has the first too.
bool is_at_hand(const Owner& from, const Owner& to, const isl::map& pairs);

class Ownership {
 public:
  /// Places each statement. One that writes no array with a layout goes with the statements that
  /// share its private variables, or else with an array that it reads, or else with its first
  /// reader, or else to rank 0. A private variable whose users end up apart becomes an array, which
  /// changes `scop`. Throws Refusal if a write has no affine owner.
  Ownership(Scop& scop, const Dependences& dependences, const std::vector<ArrayLayout>& layouts);

  [[nodiscard]] bool has_layout(int variable) const { return homes_.contains(variable); }
  [[nodiscard]] const Owner& of(const Statement& statement) const {
    return statements_.at(statement.name);
  }

  /// The owner of the element of `variable` at `subscripts`, if those that matter are affine.
  [[nodiscard]] std::optional<Owner> of_element(
      int variable, const std::vector<std::optional<isl::aff>>& subscripts) const;

  /// Places a later statement that writes an array with a layout, or a copy of that array.
  void add(const Statement& statement, int variable);

  /// A phase whose statements all have the same uses, with their coordinates as its axes.
  [[nodiscard]] Phase phase_of(const Scop& scop, const Group& group, int depth) const;

 private:
  struct Home {
    std::vector<GridUse> uses;
    /// The subscript behind each use that is cut.
    std::vector<int> subscripts;
  };

  void add_home(const Scop& scop, const ArrayLayout& layout, int grid_dimensions);
  int range_for(const isl::set& indices);
  [[nodiscard]] std::optional<Owner> owner_of_access(const Statement& statement,
                                                     bool is_write) const;
  void place_with_private_variables(const Scop& scop);
  void place_with_readers(const Scop& scop, const Dependences& dependences);
  void expand_scattered_privates(Scop& scop) const;

  std::map<int, Home> homes_;
  /// The indices that blocks divide. Dimensions that end at about the same index share a range, so
  /// that equal subscripts have the same owner.
  std::vector<isl::set> ranges_;
  std::map<std::string, Owner> statements_;
};

}  // namespace toroid
