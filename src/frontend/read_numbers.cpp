#include <clang/Lex/Lexer.h>

#include <array>
#include <charconv>

#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

/// Every later stage recurses over an expression.
constexpr int kMaxOperandDepth = 2000;

std::optional<Op> operation(clang::BinaryOperatorKind kind) {
  switch (kind) {
    case clang::BO_Add: return Op::Add;
    case clang::BO_Sub: return Op::Subtract;
    case clang::BO_Mul: return Op::Multiply;
    case clang::BO_Div: return Op::Divide;
    case clang::BO_Rem: return Op::Remainder;
    case clang::BO_Shl: return Op::ShiftLeft;
    case clang::BO_Shr: return Op::ShiftRight;
    case clang::BO_And: return Op::BitAnd;
    case clang::BO_Or: return Op::BitOr;
    case clang::BO_Xor: return Op::BitXor;
    case clang::BO_LT: return Op::Less;
    case clang::BO_LE: return Op::LessEqual;
    case clang::BO_GT: return Op::Greater;
    case clang::BO_GE: return Op::GreaterEqual;
    case clang::BO_EQ: return Op::Equal;
    case clang::BO_NE: return Op::NotEqual;
    default: return {};
  }
}

/// A literal that reads back as exactly `value`.
ExprPtr float_literal(const llvm::APFloat& value, Type type) {
  const std::string suffix = type == Type::Float ? "f" : (type == Type::Double ? "" : "l");
  std::array<char, 64> digits{};
  std::string text;
  if (value.isNaN()) {
    text = "__builtin_nan" + suffix + "(\"\")";
  } else if (value.isInfinity()) {
    text = "__builtin_inf" + suffix + "()";
  } else if (type == Type::LongDouble) {
    abs(value).convertToHexString(digits.data(), 0, false, llvm::APFloat::rmNearestTiesToEven);
    text = digits.data() + suffix;
  } else {
    if (type == Type::Float)
      std::to_chars(digits.begin(), digits.end(), abs(value).convertToFloat());
    else
      std::to_chars(digits.begin(), digits.end(), abs(value).convertToDouble());
    text = digits.data();
    text += (text.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
  }
  const ExprPtr magnitude = make(Op::Literal, type, {}, 0, text);
  return value.isNegative() ? make(Op::Negate, type, {magnitude}) : magnitude;
}

bool names_anything(const clang::Stmt* stmt) {
  return stmt != nullptr && (llvm::isa<clang::DeclRefExpr, clang::UnaryExprOrTypeTraitExpr>(stmt) ||
                             llvm::any_of(stmt->children(), names_anything));
}

ExprPtr truth(const ExprPtr& value) {
  if (value->op == Op::Integer) return integer(value->id != 0 ? 1 : 0, Type::Bool);
  if (value->op == Op::Cast && value->operands[0]->type == Type::Bool) return value->operands[0];
  if (value->type == Type::Bool) return value;
  return make(Op::NotEqual, Type::Bool, {value, cast(value->type, integer(0, Type::Int32))});
}

}  // namespace

Type Reader::type_of(clang::QualType type) {
  if (type.isVolatileQualified() || type->isAtomicType())
    refuse("a volatile or atomic object is accessed",
           "copy it to a plain variable before the region");
  if (type->isBooleanType()) return Type::Bool;
  if (type->isIntegralOrEnumerationType() && !type->isBitIntType()) {
    const bool is_unsigned = type->isUnsignedIntegerOrEnumerationType();
    if (context_->hasSameUnqualifiedType(type, context_->CharTy))
      program_.layout_checks.insert(is_unsigned ? "(char)-1 > 0" : "(char)-1 < 0");
    return integer_type(static_cast<int>(context_->getTypeSize(type) / 8), is_unsigned);
  }
  const auto* complex = type->getAs<clang::ComplexType>();
  const clang::QualType real = complex != nullptr ? complex->getElementType() : type;
  if (real->isSpecificBuiltinType(clang::BuiltinType::Float))
    return complex != nullptr ? Type::ComplexFloat : Type::Float;
  if (real->isSpecificBuiltinType(clang::BuiltinType::Double))
    return complex != nullptr ? Type::ComplexDouble : Type::Double;
  if (real->isSpecificBuiltinType(clang::BuiltinType::LongDouble))
    return complex != nullptr ? Type::ComplexLongDouble : Type::LongDouble;
  refuse("a value of type '" + type.getAsString() + "' is used as a number",
         "use a standard integer, floating-point or complex type");
}

ExprPtr Reader::constant(const clang::APValue& value, Type type) {
  if (value.isFloat()) return float_literal(value.getFloat(), type);
  if (value.isComplexFloat())
    return make(Op::Complex, type,
                {float_literal(value.getComplexFloatReal(), part_type(type)),
                 float_literal(value.getComplexFloatImag(), part_type(type))});
  if (!value.isInt() || size_in_bytes(type) > 8) return nullptr;
  return integer(value.getInt().extOrTrunc(64).getSExtValue(), type);
}

/// Integer constants and floating-point literals. Floating-point arithmetic is left to the
/// compiler.
ExprPtr Reader::folded(const clang::Expr* expr) {
  const auto* invocation = llvm::dyn_cast<clang::CallExpr>(expr);
  const bool is_literal = llvm::isa<clang::FloatingLiteral, clang::ImaginaryLiteral>(expr) ||
                          (invocation != nullptr && invocation->getBuiltinCallee() != 0);
  if (!is_literal && !expr->getType()->isIntegralOrEnumerationType()) return nullptr;
  clang::Expr::EvalResult result;
  if (!expr->EvaluateAsRValue(result, *context_) || result.HasSideEffects) return nullptr;
  return constant(result.Val, type_of(expr->getType()));
}

/// The file may be compiled with other -D flags than it is read with, so each macro that stands for
/// an integer gets a static assertion.
void Reader::check_macros(const clang::Stmt* stmt) {
  if (stmt == nullptr) return;
  const auto* expr = llvm::dyn_cast<clang::Expr>(stmt);
  if (expr != nullptr && expr->getBeginLoc().isMacroID() && expr->getType()->isIntegerType() &&
      !names_anything(expr)) {
    const llvm::StringRef text =
        clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(expr->getSourceRange()),
                                    context_->getSourceManager(), context_->getLangOpts());
    const auto value = expr->IgnoreImpCasts()->getIntegerConstantExpr(*context_);
    if (value && value->getSignificantBits() < 64 && clang::isValidAsciiIdentifier(text) &&
        !text.starts_with("__")) {
      program_.layout_checks.insert("(long)(" + text.str() +
                                    ") == " + std::to_string(value->getExtValue()));
      return;
    }
  }
  for (const clang::Stmt* child : stmt->children()) check_macros(child);
}

ExprPtr Reader::number(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const Setting at(position_, frames_.size() == 1 ? expr->getExprLoc() : position_);
  const Setting nested(operand_depth_, operand_depth_ + 1);
  if (operand_depth_ > kMaxOperandDepth)
    refuse("an expression has more than " + std::to_string(kMaxOperandDepth) + " nested operations",
           "split it into several statements");
  if (expr->isGLValue()) return load(lvalue(expr), expr->getType());
  if (ExprPtr value = folded(expr)) return value;

  if (const auto* conversion = llvm::dyn_cast<clang::CastExpr>(expr)) return converted(*conversion);
  if (const auto* single = llvm::dyn_cast<clang::UnaryOperator>(expr)) return unary(*single);
  if (const auto* both = llvm::dyn_cast<clang::BinaryOperator>(expr)) return binary(*both);
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(expr))
    return chosen(
        condition(choice->getCond()), [&] { return number(choice->getTrueExpr()); },
        [&] { return number(choice->getFalseExpr()); }, expr->getType());
  if (const auto* invocation = llvm::dyn_cast<clang::CallExpr>(expr)) {
    if (const auto result = call(*invocation, {}, true)) return load(*result, expr->getType());
    refuse("a function does not return a value on every path", "add the missing 'return'");
  }
  if (llvm::isa<clang::MemberExpr>(expr)) return load(lvalue(expr), expr->getType());

  const auto* list = llvm::dyn_cast<clang::InitListExpr>(expr);
  if (list != nullptr && list->getNumInits() == 2)
    return make(Op::Complex, type_of(expr->getType()),
                {number(list->getInit(0)), number(list->getInit(1))});
  if (llvm::isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(expr) ||
      (list != nullptr && list->getNumInits() == 0))
    return cast(type_of(expr->getType()), integer(0, Type::Int32));
  refuse_construct(*expr);
}

ExprPtr Reader::condition(const clang::Expr* expr) {
  // As in `assert(i < n && "reason")`.
  if (llvm::isa<clang::StringLiteral>(expr->IgnoreParenImpCasts())) return integer(1, Type::Bool);
  return truth(number(expr));
}

ExprPtr Reader::converted(const clang::CastExpr& conversion) {
  const clang::Expr* operand = conversion.getSubExpr();
  if (conversion.getCastKind() == clang::CK_LValueToRValue)
    return load(lvalue(operand), operand->getType());
  if (conversion.getCastKind() == clang::CK_LValueToRValueBitCast) refuse_construct(conversion);
  const Type type = type_of(conversion.getType());
  ExprPtr value = number(operand);
  if (type == Type::Bool) return truth(value);
  if (is_complex(value->type) && !is_complex(type))
    value = make(Op::Real, part_type(value->type), {value});
  return cast(type, value);
}

ExprPtr Reader::unary(const clang::UnaryOperator& expr) {
  const Type type = type_of(expr.getType());
  const clang::Expr* operand = expr.getSubExpr();
  switch (expr.getOpcode()) {
    case clang::UO_Plus: return number(operand);
    case clang::UO_Minus: return make(Op::Negate, type, {number(operand)});
    case clang::UO_Not: return make(Op::Complement, type, {number(operand)});
    case clang::UO_Real: return make(Op::Real, type, {number(operand)});
    case clang::UO_Imag: return make(Op::Imaginary, type, {number(operand)});
    case clang::UO_LNot: return cast(type, make(Op::Not, Type::Bool, {condition(operand)}));
    default: refuse_nested("an increment");
  }
}

ExprPtr Reader::binary(const clang::BinaryOperator& expr) {
  const Type type = type_of(expr.getType());
  const clang::Expr* left = expr.getLHS();
  const clang::Expr* right = expr.getRHS();
  if (expr.isLogicalOp()) {
    const bool is_and = expr.getOpcode() == clang::BO_LAnd;
    const auto rest = [&] { return condition(right); };
    const auto known = [&] { return integer(is_and ? 0 : 1, Type::Bool); };
    const ExprPtr first = condition(left);
    ExprPtr value = is_and ? chosen(first, rest, known, context_->BoolTy)
                           : chosen(first, known, rest, context_->BoolTy);
    if (value->op == Op::Select && value->operands[0] == first)
      value = make(is_and ? Op::And : Op::Or, Type::Bool, {first, value->operands[is_and ? 1 : 2]});
    return cast(type, value);
  }

  const std::optional<Op> op = operation(expr.getOpcode());
  if (!op) refuse_nested("an assignment or comma");
  if (left->getType()->isPointerType()) {
    const Place first = pointer(left);
    const ExprPtr apart = pointer_difference(first, pointer(right));
    return cast(type, is_comparison(*op) ? make(*op, Type::Bool, {apart, integer(0)}) : apart);
  }
  const ExprPtr first = number(left);
  return cast(type, make(*op, is_comparison(*op) ? Type::Bool : type, {first, number(right)}));
}

ExprPtr Reader::pointer_difference(const Place& left, const Place& right) {
  std::optional<ExprPtr> apart = distance(left, right);
  if (!apart) apart = table_.distance_within_row(left, right);
  if (!apart)
    refuse("the distance between two pointers varies in the region",
           "use a bound that is computed before the region");
  return *apart;
}

/// With `is_read_again`, the result is the target even if the assignment changes its subscripts.
Place Reader::assign(const clang::BinaryOperator& expr, bool is_read_again) {
  const clang::QualType type = expr.getLHS()->getType();
  const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&expr);
  const std::optional<Op> op =
      compound == nullptr
          ? std::nullopt
          : operation(clang::BinaryOperator::getOpForCompoundAssignment(expr.getOpcode()));

  if (type->isPointerType()) {
    Place place = lvalue(expr.getLHS());
    if (!op) {
      store_pointer(place, pointer(expr.getRHS()));
      return place;
    }
    const ExprPtr count = cast(Type::Int64, number(expr.getRHS()));
    store_pointer(place,
                  moved(load_pointer(place, type), op == Op::Add ? count : negate_index(count)));
    return place;
  }
  if (type->isRecordType()) {
    const Place value = temporary(expr.getRHS());
    // The first member that is copied may be a subscript of the target.
    Place place = stable(lvalue(expr.getLHS()));
    copy(place, value, type);
    return place;
  }

  // In `a = b = c`, the inner assignment runs first, and then `a` gets what it stored.
  const auto* inner = llvm::dyn_cast<clang::BinaryOperator>(expr.getRHS()->IgnoreParenImpCasts());
  ExprPtr value;
  if (inner != nullptr && inner->getOpcode() == clang::BO_Assign) {
    const Place stored = assign(*inner, true);
    value = cast(type_of(expr.getRHS()->getType()), load(stored, inner->getType()));
  } else {
    value = number(expr.getRHS());
  }
  Place place = lvalue(expr.getLHS());
  if (is_read_again) place = stable(place);
  if (op) {
    const ExprPtr old = cast(type_of(compound->getComputationLHSType()), load(place, type));
    value = make(*op, type_of(compound->getComputationResultType()), {old, value});
  }
  const Type stored_type = type_of(type);
  if (is_complex(value->type) && !is_complex(stored_type))
    value = make(Op::Real, part_type(value->type), {value});
  store(place, cast(stored_type, value));
  return place;
}

Place Reader::step(const clang::UnaryOperator& expr) {
  const clang::QualType type = expr.getSubExpr()->getType();
  Place place = lvalue(expr.getSubExpr());
  if (type->isPointerType()) {
    store_pointer(place, moved(load_pointer(place, type), integer(expr.isIncrementOp() ? 1 : -1)));
    return place;
  }
  const ExprPtr old = load(place, type);
  const Type wide = old->type < Type::Int32 ? Type::Int32 : old->type;
  const ExprPtr next = make(expr.isIncrementOp() ? Op::Add : Op::Subtract, wide,
                            {cast(wide, old), cast(wide, integer(1, Type::Int32))});
  store(place, cast(old->type, next));
  return place;
}

}  // namespace toroid::frontend
