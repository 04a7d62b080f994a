#pragma once

// The little that the analysis of host code knows about values: which are null, and which point to
// an object that it knows. That is enough to see that a swap of two vectors frees nothing.

#include <clang/AST/Type.h>

#include <map>

namespace toroid::frontend {

struct Object {
  enum class Kind : std::uint8_t {
    Own,       ///< Created by the code under analysis, or constant.
    Named,     ///< A variable from outside it.
    Indirect,  ///< Reached through a pointer or a reference, so it may be part of any Named one.
    Captured,  ///< A variable that a lambda captures, or its copy of one.
  };
  Kind kind = Kind::Own;
  clang::QualType type;
  /// It may overlap an array that is resident.
  bool may_be_away = false;
};

struct Value {
  enum class Kind : std::uint8_t { Unknown, Zero, One, Address };
  Kind kind = Kind::Unknown;
  const Object* object = nullptr;
  /// In bytes; nothing for any place in the object.
  std::optional<std::int64_t> offset;
  /// It came from an array's name, so arithmetic keeps it in the object.
  bool is_in_array = false;
  /// An lvalue that covers it, and that can be evaluated before the statement.
  const clang::Expr* spelling = nullptr;

  static Value truth(bool holds) { return {holds ? Kind::One : Kind::Zero}; }
  [[nodiscard]] bool is_known() const { return kind != Kind::Unknown; }
  [[nodiscard]] bool is_address() const { return kind == Kind::Address; }
  [[nodiscard]] Value member(std::int64_t bytes) const;
  [[nodiscard]] Value somewhere() const;

  friend bool operator==(const Value&, const Value&) = default;
};

/// Some bytes of an object.
struct Cell {
  const Object* object = nullptr;
  /// Nothing for any of them.
  std::optional<std::int64_t> offset;
  std::int64_t bytes = 0;

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

/// Whether a write to one can change the other.
bool may_overlap(const Cell& left, const Cell& right);

/// The values that are known to be in memory at one point of the code.
class Knowledge {
 public:
  [[nodiscard]] Value load(const Value& address, std::int64_t bytes) const;
  /// Requires an address.
  void store(const Value& address, std::int64_t bytes, const Value& value);
  void copy(const Value& to, const Value& from, std::int64_t bytes);
  /// Keeps what `other` knows too.
  void meet(const Knowledge& other);

 private:
  std::map<Cell, Value> cells_;
};

}  // namespace toroid::frontend
