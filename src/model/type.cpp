#include "model/type.h"

#include <array>
#include <bit>

namespace toroid {
namespace {

struct Traits {
  std::string_view spelling;
  int bytes;
  bool is_unsigned;
};

constexpr std::array<Traits, 17> kTraits{{
    {"toroid_bool", 1, true},
    {"signed char", 1, false},
    {"unsigned char", 1, true},
    {"short", 2, false},
    {"unsigned short", 2, true},
    {"int", 4, false},
    {"unsigned", 4, true},
    {"long", 8, false},
    {"unsigned long", 8, true},
    {"__int128_t", 16, false},
    {"__uint128_t", 16, true},
    {"float", 4, false},
    {"double", 8, false},
    {"long double", 16, false},
    {"toroid_complex_float", 8, false},
    {"toroid_complex_double", 16, false},
    {"toroid_complex_long_double", 32, false},
}};

const Traits& traits(Type type) { return kTraits.at(static_cast<std::size_t>(type)); }

}  // namespace

bool is_unsigned(Type type) { return traits(type).is_unsigned; }
int size_in_bytes(Type type) { return traits(type).bytes; }
std::string_view spelling(Type type) { return traits(type).spelling; }

Type integer_type(int bytes, bool is_unsigned) {
  const int width = std::countr_zero(static_cast<unsigned>(bytes));
  return static_cast<Type>(static_cast<int>(Type::Int8) + 2 * width + (is_unsigned ? 1 : 0));
}

Type part_type(Type complex) {
  if (complex == Type::ComplexFloat) return Type::Float;
  return complex == Type::ComplexDouble ? Type::Double : Type::LongDouble;
}

}  // namespace toroid
