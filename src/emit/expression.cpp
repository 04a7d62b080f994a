#include "emit/expression.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <limits>

#include "emit/code.h"

namespace toroid {
namespace {

bool is_binary(Op op) { return op >= Op::Add && op <= Op::Or; }

std::string binary_symbol(Op op) {
  constexpr std::array kSymbols{"+", "-", "*",  "/", "%",  "<<", ">>", "&",  "|",
                                "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"};
  return kSymbols.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::Add));
}

std::string integer_literal(const Expr& expr) {
  if (expr.type == Type::UInt64) return std::to_string(static_cast<std::uint64_t>(expr.id)) + "UL";
  if (expr.id == std::numeric_limits<std::int64_t>::min())
    return "(" + std::to_string(expr.id + 1) + "L - 1)";
  std::string digits = std::to_string(expr.id);
  if (expr.type == Type::UInt32) return digits + "U";
  if (expr.type == Type::Int64) return parenthesised(digits + "L");
  if (expr.type == Type::Int32 && expr.id != std::numeric_limits<std::int32_t>::min())
    return parenthesised(digits);
  return "((" + std::string(spelling(expr.type)) + ")" + digits + ")";
}

/// Only the precedence that every reader knows is left implicit: products in sums, and chains from
/// the left.
bool binds_within(Op inner, Op outer, bool is_left) {
  const auto is_sum = [](Op op) { return op == Op::Add || op == Op::Subtract; };
  const auto is_product = [](Op op) { return op == Op::Multiply || op == Op::Divide; };
  return (is_product(inner) && is_sum(outer)) ||
         ((is_sum(inner) || is_product(inner)) && is_comparison(outer)) ||
         (is_left &&
          ((is_sum(inner) && is_sum(outer)) || (is_product(inner) && is_product(outer))));
}

}  // namespace

std::string parenthesised(const std::string& text) {
  return llvm::all_of(text, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; })
             ? text
             : "(" + text + ")";
}

std::string multiply_add_macro(Op op) {
  if (op == Op::MultiplyAdd) return "TOROID_MULTIPLY_ADD";
  return op == Op::MultiplySubtract ? "TOROID_MULTIPLY_SUBTRACT" : "TOROID_SUBTRACT_PRODUCT";
}

std::string print_operand(const ExprPtr& expr, const Speller& speller) {
  if (std::string own = speller(*expr); !own.empty()) return own;
  const std::string text = print_expression(expr, speller);
  return is_binary(expr->op) || expr->op == Op::Select || expr->op == Op::Negate ? "(" + text + ")"
                                                                                 : text;
}

std::string print_expression(const ExprPtr& expr, const Speller& speller) {
  if (std::string own = speller(*expr); !own.empty()) return own;
  const auto operand = [&](std::size_t at) {
    const ExprPtr& part = expr->operands[at];
    return binds_within(part->op, expr->op, at == 0) ? print_expression(part, speller)
                                                     : print_operand(part, speller);
  };
  const auto arguments = [&] {
    std::vector<std::string> parts;
    parts.reserve(expr->operands.size());
    for (const ExprPtr& part : expr->operands) parts.push_back(print_expression(part, speller));
    return join(parts);
  };
  const std::string type(spelling(expr->type));
  if (expr->op == Op::Multiply && is_complex(expr->operands[0]->type) &&
      is_complex(expr->operands[1]->type))
    return "TOROID_COMPLEX_PRODUCT(" + type + ", " + arguments() + ")";
  switch (expr->op) {
    case Op::Integer: return integer_literal(*expr);
    case Op::Literal:
    case Op::Outside: return expr->text;
    case Op::Cast: return "(" + type + ")" + operand(0);
    case Op::Negate: return "-" + operand(0);
    case Op::Not: return "!" + operand(0);
    case Op::Complement: return "~" + operand(0);
    case Op::Real: return "__real__(" + arguments() + ")";
    case Op::Imaginary: return "__imag__(" + arguments() + ")";
    case Op::Select: return operand(0) + " ? " + operand(1) + " : " + operand(2);
    case Op::Complex: return "TOROID_COMPLEX(" + type + ", " + arguments() + ")";
    case Op::Call: return "__builtin_" + expr->text + "(" + arguments() + ")";
    case Op::MultiplyAdd:
    case Op::MultiplySubtract:
    case Op::SubtractProduct:
      return multiply_add_macro(expr->op) + "(" + type + ", " + arguments() + ")";
    default: return operand(0) + " " + binary_symbol(expr->op) + " " + operand(1);
  }
}

}  // namespace toroid
