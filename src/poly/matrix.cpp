#include "poly/matrix.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace toroid::poly {
namespace {

std::int64_t multiply_add(std::int64_t left, std::int64_t right, std::int64_t sum) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result) ||
      __builtin_add_overflow(result, sum, &result) || result == INT64_MIN)
    throw std::overflow_error("a number does not fit in 64 bits");
  return result;
}

Row primitive(Row row) {
  std::int64_t divisor = 0;
  for (const std::int64_t entry : row) divisor = std::gcd(divisor, entry);
  if (divisor == 0) return row;
  if (row[pivot_of(row)] < 0) divisor = -divisor;
  for (std::int64_t& entry : row) entry /= divisor;
  return row;
}

/// Clears the entry of `row` under the pivot of `by`.
void eliminate(Row& row, const Row& by) {
  const std::size_t pivot = pivot_of(by);
  if (row[pivot] != 0) row = primitive(combine(row, by[pivot], by, -row[pivot]));
}

/// The same, for two rows that start in the same column.
void eliminate(SparseRow& row, const SparseRow& by) {
  const std::int64_t factor = -row.begin()->second;
  for (auto& [column, entry] : row) entry = multiply_add(entry, by.begin()->second, 0);
  for (const auto& [column, entry] : by) row[column] = multiply_add(entry, factor, row[column]);
  std::erase_if(row, [](const auto& entry) { return entry.second == 0; });
  std::int64_t divisor = 0;
  for (const auto& [column, entry] : row) divisor = std::gcd(divisor, entry);
  for (auto& [column, entry] : row) entry /= divisor;
}

Matrix minor_of(Matrix matrix, std::size_t row, std::size_t column) {
  matrix.erase(matrix.begin() + static_cast<std::ptrdiff_t>(row));
  for (Row& rest : matrix) rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(column));
  return matrix;
}

std::int64_t cofactor(const Matrix& square, std::size_t row, std::size_t column) {
  return ((row + column) % 2 == 0 ? 1 : -1) * determinant(minor_of(square, row, column));
}

}  // namespace

bool is_zero(const Row& row) { return pivot_of(row) == row.size(); }

std::size_t pivot_of(const Row& row) {
  return std::ranges::find_if(row, [](std::int64_t entry) { return entry != 0; }) - row.begin();
}

std::int64_t dot(const Row& left, const Row& right) {
  std::int64_t sum = 0;
  for (std::size_t at = 0; at < left.size(); ++at) sum = multiply_add(left[at], right[at], sum);
  return sum;
}

std::int64_t length_of(const Row& row) {
  std::int64_t length = 0;
  for (const std::int64_t entry : row) length += std::abs(entry);
  return length;
}

Matrix small_rows(std::size_t count, std::int64_t limit) {
  Matrix rows{{}};
  for (std::size_t at = 0; at < count; ++at)
    for (const Row& start : std::exchange(rows, {}))
      for (std::int64_t entry = limit; entry >= -limit; --entry)
        rows.emplace_back(start).push_back(entry);
  return rows;
}

Row combine(const Row& left, std::int64_t a, const Row& right, std::int64_t b) {
  Row sum(left.size());
  for (std::size_t at = 0; at < sum.size(); ++at)
    sum[at] = multiply_add(left[at], a, multiply_add(right[at], b, 0));
  return sum;
}

Matrix echelon(const Matrix& matrix) {
  Matrix reduced;
  for (Row row : matrix) {
    for (const Row& earlier : reduced) eliminate(row, earlier);
    if (is_zero(row)) continue;
    row = primitive(row);
    for (Row& earlier : reduced) eliminate(earlier, row);
    reduced.push_back(std::move(row));
  }
  std::ranges::sort(reduced, {}, pivot_of);
  return reduced;
}

SparseRow sparse(const Row& row) {
  SparseRow entries;
  for (std::size_t column = 0; column < row.size(); ++column)
    if (row[column] != 0) entries.emplace(column, row[column]);
  return entries;
}

Matrix null_space(const std::vector<SparseRow>& rows, std::size_t columns) {
  // Each equation gives its first unknown in terms of later ones.
  std::vector<SparseRow> equations(columns);
  for (SparseRow row : rows) {
    while (!row.empty() && !equations[row.begin()->first].empty()) {
      SparseRow& known = equations[row.begin()->first];
      if (row.size() < known.size()) std::swap(row, known);
      eliminate(row, known);
    }
    if (!row.empty()) equations[row.begin()->first] = row;
  }
  Matrix basis;
  for (std::size_t free = 0; free < columns; ++free) {
    if (!equations[free].empty()) continue;
    Row solution(columns);
    solution[free] = 1;
    for (std::size_t column = free; column-- > 0;) {
      std::int64_t rest = 0;
      for (const auto& [other, factor] : equations[column])
        rest = multiply_add(-factor, solution[other], rest);
      if (rest == 0) continue;
      const std::int64_t own = equations[column].begin()->second;
      const std::int64_t common = own < 0 ? -std::gcd(own, rest) : std::gcd(own, rest);
      if (own != common) solution = combine(solution, own / common, solution, 0);
      solution[column] = rest / common;
    }
    basis.push_back(primitive(solution));
  }
  return basis;
}

Matrix null_space(const Matrix& matrix, std::size_t columns) {
  std::vector<SparseRow> rows(matrix.size());
  std::ranges::transform(matrix, rows.begin(), sparse);
  return null_space(rows, columns);
}

Matrix multiply(const Matrix& left, const Matrix& right) {
  Matrix product;
  for (const Row& row : left) {
    Row sum(right.empty() ? 0 : right.front().size());
    for (std::size_t at = 0; at < row.size(); ++at) sum = combine(sum, 1, right[at], row[at]);
    product.push_back(std::move(sum));
  }
  return product;
}

std::int64_t determinant(const Matrix& square) {
  std::int64_t sum = square.empty() ? 1 : 0;
  for (std::size_t column = 0; column < square.size(); ++column)
    if (square[0][column] != 0)
      sum = multiply_add(square[0][column], cofactor(square, 0, column), sum);
  return sum;
}

std::optional<Matrix> inverse(const Matrix& square) {
  const std::int64_t sign = determinant(square);
  if (sign != 1 && sign != -1) return {};
  Matrix result = square;
  for (std::size_t row = 0; row < square.size(); ++row)
    for (std::size_t column = 0; column < square.size(); ++column)
      result[column][row] = sign * cofactor(square, row, column);
  return result;
}

std::string to_string(const Matrix& matrix) {
  std::string text;
  for (const Row& row : matrix) {
    if (!text.empty()) text += ";";
    for (const std::int64_t entry : row) text += (text.empty() ? "" : " ") + std::to_string(entry);
  }
  return "[" + text + "]";
}

std::string to_string(const Row& row) {
  std::string text;
  for (const std::int64_t entry : row) text += (text.empty() ? "" : ", ") + std::to_string(entry);
  return "(" + text + ")";
}

}  // namespace toroid::poly
