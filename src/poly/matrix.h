#pragma once

// Exact linear algebra on small integer matrices. Overflow throws std::overflow_error.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace toroid::poly {

using Row = std::vector<std::int64_t>;
using Matrix = std::vector<Row>;

/// The entries that are not 0, by column.
using SparseRow = std::map<std::size_t, std::int64_t>;

SparseRow sparse(const Row& row);

bool is_zero(const Row& row);

/// The position of the first entry that is not 0, or the row's size.
std::size_t pivot_of(const Row& row);

std::int64_t dot(const Row& left, const Row& right);

/// The sum of the entries' sizes.
std::int64_t length_of(const Row& row);

/// Every row of `count` entries up to `limit` in size, in descending order.
Matrix small_rows(std::size_t count, std::int64_t limit);

/// `left * a + right * b`.
Row combine(const Row& left, std::int64_t a, const Row& right, std::int64_t b);

/// The reduced row echelon form over the rationals, without zero rows. Each row is scaled to the
/// smallest integers with a positive pivot.
Matrix echelon(const Matrix& matrix);

/// A basis of { x : matrix * x = 0 }, for vectors with `columns` entries.
Matrix null_space(const Matrix& matrix, std::size_t columns);
Matrix null_space(const std::vector<SparseRow>& rows, std::size_t columns);

Matrix multiply(const Matrix& left, const Matrix& right);
std::int64_t determinant(const Matrix& square);

/// Nothing unless the inverse exists and has integer entries.
std::optional<Matrix> inverse(const Matrix& square);

/// "[1 0; -1 1]"
std::string to_string(const Matrix& matrix);
/// "(1, -1, 0)"
std::string to_string(const Row& row);

}  // namespace toroid::poly
