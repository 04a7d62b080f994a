#include "random/arithmetic.h"

#include <map>

namespace toroid::random {
namespace {

/// One for each Family.
using Patterns = std::array<const char*, 4>;

Patterns everywhere(const char* pattern) { return {pattern, pattern, pattern, pattern}; }

Patterns if_ordered(const char* pattern, const char* for_complex) {
  return {pattern, for_complex, pattern, pattern};
}

}  // namespace

std::string ElementType::text(Language language) const {
  if (family != Family::Complex) return name;
  return language == Language::C ? name + " _Complex" : "std::complex<" + name + ">";
}

std::span<const ElementType> element_types() {
  using enum Family;
  static const std::vector<ElementType> all{
      {"double", Real, 12},
      {"int", Bounded, 5},
      {"float", Real, 7},
      {"long double", Real},
      {"double", Complex},
      {"float", Complex},
      {"unsigned", Wrapping, 5},
      {"unsigned long", Wrapping, 3},
      {"unsigned long long", Wrapping},
      {"long", Bounded, 2},
      {"long long", Bounded},
      {"short", Bounded},
      {"unsigned short", Bounded},
      {"char", Bounded},
      {"signed char", Bounded},
      {"unsigned char", Bounded},
      {"bool", Bounded},
  };
  return all;
}

std::string pattern_of(Value::Op op, Family family) {
  using enum Value::Op;
  static const std::map<Value::Op, Patterns> patterns{
      {Constant, {"($R)0.375", "($T)($R)0.375", "($T)7", "7"}},
      {OfIndex, {"(($R)($0) / 64)", "($T)(($R)($0) / 64)", "($T)($0)", "(int)(($0) % 101)"}},
      {Blend,
       {"($0 * ($R)0.6 + $1 * ($R)0.3)", "($0 * ($R)0.6 + $1 * ($R)0.3)", "($0 * 3 + $1)",
        "(($0 * 3 + $1) % 101)"}},
      {Difference, {"(($0 - $1) / 2)", "(($0 - $1) * ($R)0.5)", "($0 - $1)", "(($0 - $1) / 2)"}},
      {Product,
       {"($0 * MAX(MIN($1, 1), -1))", "($0 * $1 * ($R)0.01)", "($0 * $1 + 1)",
        "(($0 * $1 + 1) % 101)"}},
      {Least, if_ordered("MIN($0, $1)", "(REAL($0) < REAL($1) ? $0 : $1)")},
      {Greatest, if_ordered("MAX($0, $1)", "(CONJUGATE($0) * ($R)0.5 + $1 * ($R)0.5)")},
      {Choice,
       {"($0 > 0 ? $1 : -$1)", "(REAL($0) > 0 ? $1 : -$1)", "($0 & 4 ? $1 : ~$1)",
        "($0 & 4 ? $1 : -$1)"}},
      {Function,
       {"($T)(sqrt(fabs($0)) - soften($1))", "($0 * ($R)soften(REAL($1)))",
        "(($0 << 3) ^ ($1 >> 2))", "(($0 ^ $1) & 127)"}},
      {Quotient,
       {"($1 != 0 ? MIN(($R)fabs($0 / $1), 1) : $0)", "(($0 + $1) / ($R)3)",
        "($1 != 0 ? $0 / $1 + $0 % $1 : $0)", "($1 != 0 ? $0 / $1 : $0)"}},
  };
  return patterns.at(op).at(static_cast<std::size_t>(family));
}

std::string pattern_of(Update update, Family family) {
  using enum Update;
  static const std::map<Update, Patterns> patterns{
      {Set, everywhere("$0 = $1;")},
      {Relax,
       {"$0 = $0 * ($R)0.5 + $1 * ($R)0.25;", "$0 = ($0 + $1) * ($R)0.4;", "$0 = $0 * 5 + $1;",
        "$0 = ($0 + $1) / 2;"}},
      {Scale,
       {"$0 /= 64 + fabs($1);", "$0 *= ($R)soften(REAL($1)) / 64;", "$0 *= $1 | 1;",
        "$0 /= 1 + ($1 & 3);"}},
      {Add, everywhere("$0 += $1;")},
      {Count, {"$0++;", "$0 += ($R)1;", "++$0;", "$0 += 1;"}},
      {Multiply,
       {"$0 *= $1 > 0 ? ($R)0.99 : ($R)-1.01;", "$0 -= $1;", "$0 *= $1 * 2 + 1;",
        "$0 *= $1 > 0 ? 1 : -1;"}},
      {Bits, {"$0 -= $1;", "$0 -= $1;", "$0 ^= $1;", "$0 |= $1 & 85;"}},
      {Least, if_ordered("$0 = MIN($1, $0);", "if (REAL($1) < REAL($0)) $0 = $1;")},
      {Greatest, if_ordered("if ($1 > $0) $0 = $1;", "if (REAL($1) >= REAL($0)) $0 = $1;")},
      // Which of two zeros fmin and fmax return is the compiler's choice, so no term is one.
      {LeastByCall,
       {"$0 = fmin($0, $1 + ($R)0.001);", "$0 += $1;", "$0 = MIN($0, $1);", "$0 = MIN($0, $1);"}},
      {GreatestByCall,
       {"$0 = fmax($1 + ($R)0.001, $0);", "$0 += $1;", "$0 = MAX($1, $0);", "$0 = MAX($1, $0);"}},
      {GreatestSinceNan, if_ordered("$0 = MAX($0, $1);", "$0 -= $1;")},
      {All,
       {"$0 = $0 && $1 > ($R)-0.97;", "$0 += $1;", "$0 = $0 && $1 % 64 != 0;",
        "$0 = $0 && $1 > -97;"}},
      {Any,
       {"if ($1 > ($R)0.9) $0 = 1;", "if (REAL($1) > ($R)0.9) $0 = 1;", "$0 = $1 % 64 == 0 || $0;",
        "if ($1 > 90) $0 = 1;"}},
      {AddProduct, everywhere("$0 += $1 * $2;")},
      {SubtractProduct, everywhere("$0 = $0 - $1 * $2;")},
      {LeastSum,
       {"$0 = MIN($0, ($R)fabs($1) + ($R)fabs($2));", "$0 += $1 * CONJUGATE($2);",
        "$0 = MIN($0, $1 + $2);", "if ($1 + $2 < $0) $0 = $1 + $2;"}},
  };
  return patterns.at(update).at(static_cast<std::size_t>(family));
}

bool grows(Update update) {
  return update == Update::Add || update == Update::Count || update >= Update::AddProduct;
}

std::string conversion(const ElementType& from, const ElementType& to, bool is_small) {
  const bool is_integer = from.family == Family::Wrapping || from.family == Family::Bounded;
  const std::string real = from.family == Family::Complex ? "REAL($0)" : "$0";
  if (to.family == Family::Bounded && is_integer)
    return is_small && from.family == Family::Bounded ? "$0" : "(int)($0 % 101)";
  if (&from == &to) return "$0";
  if (to.family == Family::Wrapping && is_integer) return "($T)$0";
  if (is_integer) return "($T)(($R)($0 % 101) / 101)";
  if (to.family == Family::Real) return "($T)" + real;
  if (to.family == Family::Complex) return "($T)($R)" + real;
  return (to.family == Family::Wrapping ? "($T)" : "") +
         ("(fabs(" + real + ") < 2 ? (int)(" + real + " * 50) : 3)");
}

std::string first_value(const ElementType& type) {
  const std::string small = "((int)(next() % 201) - 100)";
  std::string real = "($R)" + small + " / 101";
  if (type.family == Family::Real) return real;
  if (type.family == Family::Complex) return "COMPLEX($T, " + real + ", ($R)(state % 7) / 9)";
  if (type.family == Family::Wrapping) return "($T)next()";
  if (type.is_bool()) return "next() % 4 > 0";
  return type.is_unsigned() ? "next() % 101" : small;
}

}  // namespace toroid::random
