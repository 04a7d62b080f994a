#pragma once

// Convex sets of integer points whose bounds depend on symbols. The translator writes them down in
// a form that can be scanned without solving anything; this is the code that scans them.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace toroid::plan {

/// Further than any size that the guard lets through, yet safe to add and subtract.
constexpr long kUnbounded = 1L << 56;
constexpr int kMaxCoordinates = 24;

/// Both bounds are part of it.
struct Range {
  long lo = -kUnbounded;
  long hi = kUnbounded;

  [[nodiscard]] bool empty() const { return lo > hi; }
  [[nodiscard]] long size() const { return empty() ? 0 : hi - lo + 1; }
  friend bool operator==(const Range&, const Range&) = default;
};

constexpr Range kNoRange{kUnbounded, -kUnbounded};
Range intersection(Range left, Range right);
Range hull(Range left, Range right);

/// A product of ranges; the unused ones are unbounded. A box of no dimensions is one point, so
/// emptiness has a flag of its own.
struct Box {
  std::array<Range, 8> sides;
  bool empty = false;

  [[nodiscard]] double volume(int dimensions) const;
  friend bool operator==(const Box&, const Box&) = default;
};

constexpr Box kNoBox{{}, true};
Box intersection(const Box& left, const Box& right);
Box hull(const Box& left, const Box& right);

/// The values of the symbols: sizes, t0..., lo0, hi0..., to_lo0, to_hi0...
class Symbols {
 public:
  static constexpr int kTime = 64;
  static constexpr int kBlock = kTime + 12;
  static constexpr int kToBlock = kBlock + 6;
  static constexpr int kEnd = kToBlock + 6;

  long& operator[](int slot) { return values_[slot]; }
  const long& operator[](int slot) const { return values_[slot]; }

  /// `first` is kBlock or kToBlock.
  void set_block(int first, const Box& block);

 private:
  std::array<long, kEnd> values_{};
};

struct Term {
  int position;
  long factor;
  friend bool operator==(const Term&, const Term&) = default;
};

/// `constant + sum(symbols) + sum(earlier coordinates) + factor * (own coordinate) >= 0`
struct Constraint {
  long constant = 0;
  std::vector<Term> symbols;
  std::vector<Term> coordinates;
  long factor = 0;
  friend bool operator==(const Constraint&, const Constraint&) = default;
};

/// One convex set. Its first `hidden` coordinates only say that some value exists.
struct Piece {
  int hidden = 0;
  std::vector<Constraint> conditions;
  /// For each coordinate, the constraints in which it is the last.
  std::vector<std::vector<Constraint>> bounds;

  [[nodiscard]] int dimensions() const { return static_cast<int>(bounds.size()) - hidden; }
};

/// Reads "[x0, x1] with e0 : e0 >= 0, e0 <= n, x0 = 2*e0, x1 >= lo0, x1 <= hi0".
/// Throws std::invalid_argument on any other text.
Piece parse_piece(std::string_view text, const std::vector<std::string>& size_names);

/// A box around the points of `piece` that lie in `within`. It may be non-empty when there are
/// none.
Box bounding_box(const Piece& piece, const Symbols& symbols, const Box& within = {});

/// Gets the first of some points that differ only in the last coordinate, and their number.
using RunVisitor = std::function<void(const long*, long)>;

/// Visits each run of the points of `piece` that lie in `within`.
void for_each_run(const Piece& piece, const Symbols& symbols, const RunVisitor& visit,
                  const Box& within = {});

/// Gets the sides of a box.
using BoxVisitor = std::function<void(const Range*)>;

/// Visits boxes that together are the points of `piece` in `within`. They may overlap. There are
/// few if the points are nearly a box.
void for_each_box(const Piece& piece, const Symbols& symbols, const BoxVisitor& visit,
                  const Box& within = {});

/// Whether `constraint` involves one of the symbols [first, end).
bool mentions(const Constraint& constraint, int first, int end);

/// Whether one of the bounds of the coordinates does.
bool is_bounded_by(const Piece& piece, int first, int end);

/// Whether a constraint on the symbols alone is met.
bool is_met(const Constraint& condition, const Symbols& symbols);

/// About the number of boxes that for_each_box looks at, from one path of its search.
double estimate_boxes(const Piece& piece, const Symbols& symbols);

/// About the number of points in `within`, from a few samples. Exact for a box.
double estimate_volume(const Piece& piece, const Symbols& symbols, const Box& within = {});

}  // namespace toroid::plan
