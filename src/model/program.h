#pragma once

#include <optional>
#include <set>

#include "model/expr.h"
#include "model/refusal.h"

namespace toroid {

/// One subscript of a variable.
struct Dimension {
  /// Bytes from one index to the next; it does not change in the region.
  ExprPtr stride;
  /// The declared number of elements, if that is a constant.
  std::optional<std::int64_t> extent;
  /// Set for a table of rows: after this subscript, follow the pointer stored at this offset.
  std::optional<std::int64_t> pointer_offset;
};

/// An array of numbers; a scalar has no dimensions. Each field of an array of structs is one.
struct Variable {
  std::string name;
  Type type = Type::Int32;
  std::vector<Dimension> dimensions;

  /// Where the call site finds it. Empty for a temporary, which only the region knows.
  std::string address;
  /// Bytes from the address (or from the start of a row) to the first element.
  std::int64_t offset = 0;
  /// Set for a scalar that no pointer can reach: the name by which the call site reads it.
  std::string by_name;
  /// Variables with the same non-zero family are distinct fields of the same structs.
  int family = 0;
  /// A flattened subscript was computed in 32 bits, and is right only while it fits in them.
  bool has_narrow_index = false;
  /// It is a pointer, read as an integer to measure a row.
  bool is_pointer = false;
  /// The model reads elements that the program may skip, so the guard must see that they exist.
  bool is_read_ahead = false;
  /// False if nothing after the region can read it.
  bool live_out = true;
  /// Each iteration of this many enclosing loops has a variable of its own.
  int private_depth = 0;
  /// Set for a piece of another variable that travels round the grid in a buffer of its own.
  std::optional<int> view_of;
  /// If set, an assignment to it stands for code that ends the program or throws. This says why the
  /// region stays sequential, unless a guard can rule that code out.
  std::optional<Refusal> failure;

  [[nodiscard]] bool is_temporary() const { return address.empty(); }
  [[nodiscard]] int rank() const { return static_cast<int>(dimensions.size()); }
};

struct Node;
using Block = std::vector<Node>;

/// A structured statement.
///   Assign: `target = value`
///   If:     `if (condition) body else otherwise`
///   For:    `for (target = value; condition; target += step) body`
struct Node {
  enum class Kind : std::uint8_t { Assign, If, For };
  Kind kind = Kind::Assign;
  Location location;
  ExprPtr target;
  ExprPtr value;
  ExprPtr condition;
  std::int64_t step = 0;
  Block body;
  Block otherwise;
};

/// What a region must know of the data scopes in its file.
struct Residency {
  /// The code around it brings its arrays home when it needs them.
  bool may_stay = false;
  /// Of the elements that may be away from home when it starts.
  std::set<Type> types;
};

/// A region as the frontend reads it: all calls inlined, all objects split into numbers.
struct Program {
  Location location;
  std::vector<Variable> variables;
  Block body;
  /// Conditions on the compiler that hold in Clang, such as "sizeof(grid) == 32".
  std::set<std::string> layout_checks;
  Residency residency;
  /// Its file includes <fenv.h>, and so may tell which floating-point operations were skipped.
  bool sees_flags = false;
};

Node assignment(Location location, ExprPtr target, ExprPtr value);

/// Visits each node of `block`, parents first.
void for_each_statement(const Block& block, const std::function<void(const Node&)>& visit);

/// Visits the expressions that `node` itself evaluates, which include the target's subscripts.
void for_each_input(const Node& node, const std::function<void(const ExprPtr&)>& visit);

/// Replaces the target, value and condition of each node by `change` of it.
void map_expressions(Block& block, const Rewrite& change);

/// The ids of the Load nodes that `block` assigns, and of those that it reads.
std::set<std::int64_t> assigned_in(const Block& block);
std::set<std::int64_t> loaded_in(const Block& block);

std::set<std::int64_t> counters_of(const Block& block);

/// Whether `node` is a loop or has one inside.
bool has_loop(const Node& node);

/// Whether `block` ends in a failure.
bool fails(const std::vector<Variable>& variables, const Block& block);

/// An `if` with a failure on one side, such as an `assert`.
struct Check {
  /// The condition under which it does not fail, and what runs then.
  ExprPtr passes;
  Block rest;
  Refusal refusal;
};
std::optional<Check> as_check(const std::vector<Variable>& variables, const Node& node);

bool loads_any(const ExprPtr& expr, const std::set<std::int64_t>& ids);

}  // namespace toroid
