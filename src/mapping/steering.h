#pragma once

// What the user can say about a distribution, beyond the name of a strategy.

#include <llvm/ADT/StringRef.h>

#include "model/program.h"
#include "poly/matrix.h"

namespace toroid {

/// How the indices of one dimension go to the ranks.
struct Spread {
  enum class Kind : std::uint8_t {
    Block,       ///< One run of indices for each rank along a dimension of the grid.
    Cyclic,      ///< Runs of `size` indices, dealt out in turn.
    Whole,       ///< Not cut, and takes no dimension of the grid.
    Replicated,  ///< Not cut, and every rank along a dimension of the grid has a copy.
  };
  Kind kind = Kind::Block;
  long size = 1;

  friend bool operator==(const Spread&, const Spread&) = default;
};

/// The dimensions that are not whole take the dimensions of the grid, in order. A single
/// `replicated` fits an array of any rank, and copies it to every rank.
struct ArrayLayout {
  std::string array;
  std::vector<Spread> dimensions;

  [[nodiscard]] bool is_everywhere() const {
    return dimensions.size() == 1 && dimensions.front().kind == Spread::Kind::Replicated;
  }
};

struct Steering {
  /// Where several name one array, the last holds.
  std::vector<ArrayLayout> layouts;
  /// The direction that is projected out of a uniform recurrence; empty for the best one.
  poly::Row projection;
  /// How the pieces of a systolic array go to the ranks: in blocks or cyclically.
  Spread fold;
};

// The parsers throw std::invalid_argument, with a message for the user.

/// "A: block, cyclic(4), whole"
ArrayLayout parse_layout(llvm::StringRef text);
/// "block", "cyclic" or "cyclic(4)"
Spread parse_fold(llvm::StringRef text);
/// "[1 -1; 0 1]": a square matrix of size 2 or 3, by rows
poly::Matrix parse_transform(llvm::StringRef text);
/// "1, 1, 1"
poly::Row parse_projection(llvm::StringRef text);

std::string to_string(const Spread& spread);
std::string to_string(const ArrayLayout& layout);

/// The arrays that the code of `program` names, by their position.
std::vector<int> arrays_of(const Program& program);

/// Whether the user would call `variable` by this name.
bool is_called(const Variable& variable, const std::string& name);

/// Throws std::invalid_argument, which lists the arrays, unless one of `arrays` is the one that
/// `layout` names. `scope` says whose they are, such as "the region".
void check_array_is_known(const ArrayLayout& layout, const std::vector<Variable>& arrays,
                          const std::string& scope);

/// Throws std::invalid_argument unless `layout` has one entry for each dimension of `variable`.
void check_dimensions(const ArrayLayout& layout, const Variable& variable);

}  // namespace toroid
