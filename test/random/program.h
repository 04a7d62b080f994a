#pragma once

// A random program as a value. The generator makes one, the shrinker takes parts away, and
// `measure` says whether the result is valid. Operations have a meaning for every element type, and
// arrays get their extents from their subscripts, so most changes keep a program valid.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace toroid::random {

enum class Language : std::uint8_t { C, Cxx };

/// An integer in a bound, a subscript or a condition.
struct Index {
  enum class Op : std::uint8_t {
    Number,
    Name,    ///< A counter, a size or a named index.
    Lookup,  ///< `name[operand]`, of a table.
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Least,
    Greatest,
  };
  Op op = Op::Number;
  long number = 0;
  std::string name;
  std::vector<Index> operands;
};

Index number(long value);
Index named(const std::string& name);
Index combine(Index::Op op, const Index& left, const Index& right);
Index operator+(const Index& left, const Index& right);
Index operator-(const Index& left, const Index& right);
Index operator+(const Index& left, long right);
Index operator-(const Index& left, long right);

/// A number of the type of its statement. arithmetic.cpp has the meanings.
struct Value {
  enum class Op : std::uint8_t {
    Constant,
    Load,     ///< `variable[indices]`
    OfIndex,  ///< `indices[0]`
    Blend,    ///< This and all later ones have two operands.
    Difference,
    Product,
    Least,
    Greatest,
    Choice,
    Function,
    Quotient,
  };
  Op op = Op::Constant;
  std::string variable;
  std::vector<Index> indices;
  std::vector<Value> operands;
};

/// How a statement joins its target, `values[0]`, with two more values. Most use only the first.
enum class Update : std::uint8_t {
  Set,
  Relax,
  Scale,
  Add,
  Count,
  Multiply,
  Bits,
  Least,
  Greatest,
  LeastByCall,
  GreatestByCall,
  GreatestSinceNan,
  All,
  Any,
  AddProduct,
  SubtractProduct,
  LeastSum,
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Update,
    Loop,   ///< `name` runs over [indices[0], indices[1]); from the top, if `step` is negative.
    If,     ///< `indices[0] relation indices[1] && values[0] > values[1]`, or either half.
    Skip,   ///< `continue`, under such a condition.
    Let,    ///< The temporary `name` starts as `values[0]`, and lives in `body`.
    Alias,  ///< `name` stands for `indices[0]` in `body`.
  };
  Kind kind = Kind::Update;
  Update update = Update::Set;
  std::string name;
  long step = 1;
  std::string relation;
  std::vector<Index> indices;
  std::vector<Value> values;
  Block body;
  Block otherwise;
};

struct ElementType;
struct Spelling;

struct Variable {
  std::string name;
  const ElementType* type = nullptr;
  int rank = 0;
  /// Null for the temporary of a Let.
  const Spelling* spelling = nullptr;
  /// It holds subscripts below kTableValues, and nothing writes it.
  bool is_table = false;
  /// The program's output depends on its last values.
  bool is_shown = true;
  /// Of a real type: some first values are zeros of either sign, infinities and NaN.
  bool has_odd_values = false;
};

constexpr long kTableValues = 13;

struct Call {
  bool swaps_sizes = false;
  /// If set, the argument for `replaced` is `replacement`, or a pointer to its second row.
  std::string replaced;
  std::string replacement;
  bool is_shifted = false;
};

struct Region {
  enum class Counters : std::uint8_t { InLoops, Before, UsedAfter };
  Block body;
  /// Of a `#pragma toroid` line.
  std::string clauses;
  Counters counters = Counters::InLoops;
  /// With any, the region has a function of its own.
  std::vector<Call> calls;
};

/// One statement of the loop around the regions.
struct Step {
  enum class Kind : std::uint8_t { Region, Swap, ReadElement, WriteElement, ReadAllOnce };
  Kind kind = Kind::Region;
  Region region;
  std::vector<std::string> variables;
};

inline constexpr std::array kSizeNames{"n", "m", "q"};
using Sizes = std::array<long, kSizeNames.size()>;

struct Program {
  unsigned seed = 0;
  Language language = Language::C;
  std::string counter_type = "int";
  std::vector<Variable> variables;
  std::vector<Step> steps;
  int rounds = 1;
  /// It runs once for each, from fresh data.
  std::vector<Sizes> sizes;
  /// Needs exactly one set of sizes.
  bool has_constant_sizes = false;

  [[nodiscard]] const Variable& variable(const std::string& name) const;
  [[nodiscard]] bool has_unsigned_counters() const;
};

/// Whether one can be swapped with the other, or passed in its place.
bool are_alike(const Variable& left, const Variable& right);

/// Each visits parents first, and then whatever children the visitor has left.
void for_each_statement(Block& block, const std::function<void(Statement&)>& visit);
void for_each_value(Block& block, const std::function<void(Value&)>& visit);
void for_each_index(Block& block, const std::function<void(Index&)>& visit);

}  // namespace toroid::random
