#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

#include "model/names.h"
#include "model/program.h"

namespace toroid::frontend {

struct Index {
  ExprPtr value;   ///< Int64.
  ExprPtr stride;  ///< In bytes.
  std::optional<std::int64_t> extent;
  /// The 0 that a pointer has before any arithmetic.
  bool is_implicit = false;
};

/// The way from one address to an object: `offset + sum(value * stride)`.
struct Level {
  std::int64_t offset = 0;
  std::vector<Index> indices;
};

struct Choice;

/// A symbolic address: the value of a pointer, or the meaning of an lvalue.
struct Place {
  /// The user's object, as an address that the call site can compute ...
  std::string root;
  /// ... or an object of the region's own, numbered in order of creation.
  std::optional<int> local;
  /// Between one level and the next, a pointer is loaded.
  std::vector<Level> levels{1};

  std::string name;
  /// An expression of the object's type, while that type has a run-time size.
  std::string typed;
  /// The place is an element of the last index, so pointer arithmetic moves that index.
  bool at_element = false;
  /// The place is a whole variable that the call site calls this.
  std::string variable;
  bool is_unaliased = false;
  bool live_out = true;

  /// Set for a constant with no storage.
  ExprPtr constant;
  /// Set for one part of the complex number at this place.
  std::optional<Op> part;
  Type complex_type = Type::ComplexDouble;
  /// If set, it is one of two other places, and the members above mean nothing.
  std::shared_ptr<const Choice> choice;
};

struct Choice {
  ExprPtr condition;
  Place yes;
  Place no;
};

Place either(ExprPtr condition, Place yes, Place no);

/// The same choice between `change` of each alternative. Requires: `place` is a choice.
Place map_alternatives(const Place& place, llvm::function_ref<Place(const Place&)> change);

/// Whether `holds` is true of each value on which `place` depends: subscripts, conditions and
/// constants.
bool all_inputs(const Place& place, llvm::function_ref<bool(const ExprPtr&)> holds);

/// The member of `object` that lies `offset` bytes into it.
Place member(Place object, std::int64_t offset, const std::string& name);

/// Element 0 of the array at `array`.
Place first_element(Place array, ExprPtr stride, std::optional<std::int64_t> extent);

/// Where the pointer stored at `pointer` leads. Requires: `pointer` is not in a local object.
Place pointee(const Place& pointer, ExprPtr stride);

/// `pointer + count`; nothing if `pointer` does not point into an array.
std::optional<Place> advanced(Place pointer, const ExprPtr& count);

/// `left - right`; nothing unless both are in one array or the call site can compute both.
std::optional<ExprPtr> distance(const Place& left, const Place& right);

/// Turns places into the variables of a Program. Places that differ only in their indices get the
/// same variable. Any other overlap of user's objects is left for the run-time guard to find.
class VariableTable {
 public:
  explicit VariableTable(std::vector<Variable>& variables) : variables_(&variables) {}

  /// A new object that is private to each iteration of `loop_depth` loops.
  Place new_local(const std::string& name, int loop_depth);
  [[nodiscard]] int loop_depth_of(int local) const { return local_depths_.at(local); }
  [[nodiscard]] int local_count() const { return static_cast<int>(local_depths_.size()); }

  /// The Load of the number at `place`.
  ExprPtr load(const Place& place, Type type);

  /// `left - right`, where both come from pointers in the same element of a table, as the ends of
  /// `rows[i]` do. Nothing for other places.
  std::optional<ExprPtr> distance_within_row(const Place& left, const Place& right);

  /// The local object that a Load reads, if any.
  [[nodiscard]] std::optional<int> local_of(const Expr& load) const;

 private:
  Variable describe(const Place& place, Type type, const std::string& shape);

  std::vector<Variable>* variables_;
  Names names_;
  std::map<std::string, int> by_key_;
  std::map<std::string, int> families_;
  std::vector<int> local_depths_;
  std::vector<std::optional<int>> locals_;
};

}  // namespace toroid::frontend
