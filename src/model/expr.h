#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/type.h"

namespace toroid {

enum class Op : std::uint8_t {
  Integer,  ///< The constant `id`.
  Literal,  ///< A floating-point constant, spelt `text`.
  Outside,  ///< An integer that does not change in the region; `text` computes it at the call site.
  Load,     ///< Operands are subscripts. `id` is a variable in a Program, an access in a Statement.
  Local,    ///< A scalar that lives within one statement instance; `id` is its variable.
  Affine,   ///< A function of counters and sizes; `id` indexes Statement::affine.
  Cast,
  Negate,
  Not,
  Complement,
  Real,
  Imaginary,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Select,       ///< `a ? b : c`. Like And and Or, it evaluates only the operands that C evaluates.
  Complex,      ///< The number with these real and imaginary parts.
  Call,         ///< The pure library function `text`.
  MultiplyAdd,  ///< `a * b + c`, fused or not as the whole build decides.
  MultiplySubtract,  ///< `a * b - c`, likewise.
  SubtractProduct,   ///< `c - a * b`, likewise.
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

/// An immutable expression without side effects. Every conversion is an explicit Cast.
struct Expr {
  Op op;
  Type type;
  std::vector<ExprPtr> operands;
  std::int64_t id = 0;
  std::string text;
};

constexpr bool is_comparison(Op op) { return op >= Op::Less && op <= Op::NotEqual; }

ExprPtr make(Op op, Type type, std::vector<ExprPtr> operands, std::int64_t id = 0,
             std::string text = {});
ExprPtr integer(std::int64_t value, Type type = Type::Int64);

/// `value` as `type`; no node is added where that changes nothing.
ExprPtr cast(Type type, const ExprPtr& value);

/// The sum of two Int64 subscripts, without terms that are zero.
ExprPtr add_indices(const ExprPtr& left, const ExprPtr& right);
ExprPtr negate_index(const ExprPtr& index);

bool is_constant(const ExprPtr& expr, std::int64_t value);
bool same(const ExprPtr& left, const ExprPtr& right);
bool any_node(const ExprPtr& root, const std::function<bool(const Expr&)>& matches);
void for_each_node(const ExprPtr& root, const std::function<void(const Expr&)>& visit);

/// The number of nodes, counting no further than `limit`.
int node_count(const ExprPtr& root, int limit);

using Rewrite = std::function<ExprPtr(const ExprPtr&)>;

/// A copy of `expr` with `change` applied to each direct operand.
ExprPtr map_operands(const ExprPtr& expr, const Rewrite& change);

/// Applies `change` to every node, operands first.
ExprPtr rewrite(const ExprPtr& root, const Rewrite& change);

}  // namespace toroid
