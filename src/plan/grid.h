#pragma once

#include <array>
#include <string>

namespace toroid::plan {

constexpr int kGridDimensions = 3;

/// A row, a column and a layer.
using Position = std::array<long, kGridDimensions>;

/// The remainder that is never negative.
inline long modulo(long value, long modulus) {
  const long rest = value % modulus;
  return rest < 0 ? rest + modulus : rest;
}

/// A periodic grid of ranks, numbered along rows and then layer by layer.
struct Grid {
  int rows = 1;
  int columns = 1;
  int layers = 1;

  [[nodiscard]] int size() const { return rows * columns * layers; }
  [[nodiscard]] int side(int dimension) const {
    return std::array{rows, columns, layers}[dimension];
  }
  [[nodiscard]] Position position_of(int rank) const {
    return {rank / columns % rows, rank % columns, rank / columns / rows};
  }
  /// Positions wrap round.
  [[nodiscard]] int rank_at(const Position& at) const {
    return static_cast<int>((modulo(at[2], layers) * rows + modulo(at[0], rows)) * columns +
                            modulo(at[1], columns));
  }
  /// "2x3", or "2x3x4" if it has layers.
  [[nodiscard]] std::string name() const {
    return std::to_string(rows) + "x" + std::to_string(columns) +
           (layers > 1 ? "x" + std::to_string(layers) : "");
  }
  friend bool operator==(const Grid&, const Grid&) = default;
};

}  // namespace toroid::plan
