#pragma once

#include <cstdint>
#include <string_view>

namespace toroid {

/// The arithmetic types of C on an LP64 target.
enum class Type : std::uint8_t {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Int128,
  UInt128,
  Float,
  Double,
  LongDouble,
  ComplexFloat,
  ComplexDouble,
  ComplexLongDouble,
};

constexpr bool is_integer(Type type) { return type <= Type::UInt128; }
constexpr bool is_complex(Type type) { return type >= Type::ComplexFloat; }
constexpr bool is_float_or_double(Type type) { return type == Type::Float || type == Type::Double; }

bool is_unsigned(Type type);
int size_in_bytes(Type type);

/// A spelling that is valid in C and in C++, once toroid/begin_kernels.h is included.
std::string_view spelling(Type type);

/// Requires: `bytes` is 1, 2, 4, 8 or 16.
Type integer_type(int bytes, bool is_unsigned);

/// The type of the real part of a complex type.
Type part_type(Type complex);

}  // namespace toroid
