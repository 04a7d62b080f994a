#pragma once

// What each operation is in each element type. None has undefined behaviour, and most keep
// floating-point values small, since an array full of NaN would hide a fault.

#include <span>

#include "random/program.h"

namespace toroid::random {

enum class Family : std::uint8_t {
  Real,
  Complex,
  Wrapping,
  /// Integers that compute as signed ones. Each operation takes and gives values of at most 256,
  /// either way. Only the updates that `grows` names leave that range.
  Bounded,
};

struct ElementType {
  /// Of a complex type, that of its parts.
  std::string name;
  Family family = Family::Real;
  /// How often the generator picks it.
  int weight = 1;

  [[nodiscard]] bool is_bool() const { return name == "bool"; }
  [[nodiscard]] bool is_unsigned() const { return name.starts_with("unsigned") || is_bool(); }
  [[nodiscard]] std::string text(Language language) const;
};

/// The first is double, and the second int.
std::span<const ElementType> element_types();

/// An expression of `$0` and `$1`, in the type `$T`, whose real type is `$R`.
std::string pattern_of(Value::Op op, Family family);

/// A statement of `$0`, `$1` and `$2`.
std::string pattern_of(Update update, Family family);

bool grows(Update update);

/// `$0`, of one type, as an operand of another. `is_small` says that it is at most 256.
std::string conversion(const ElementType& from, const ElementType& to, bool is_small);

/// A first value for an element, from the program's function `next`.
std::string first_value(const ElementType& type);

}  // namespace toroid::random
