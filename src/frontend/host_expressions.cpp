
#include "frontend/host_code.h"
#include "frontend/syntax.h"

namespace toroid::frontend {
namespace {

constexpr int kMaxSteps = 20'000;

/// Whether `&expr` and `sizeof expr` cover all that the code can reach from it. A program may step
/// outside a row of a matrix, or past a last member of one element.
bool can_spell(const clang::ASTContext& context, const clang::Expr& expr) {
  const clang::QualType type = expr.getType();
  if (!expr.isLValue() || expr.getObjectKind() != clang::OK_Ordinary || type->isIncompleteType() ||
      type->isFunctionType() ||
      !llvm::isa<clang::DeclRefExpr, clang::MemberExpr, clang::ArraySubscriptExpr,
                 clang::UnaryOperator, clang::CallExpr>(expr))
    return false;
  // These have no text of their own.
  const auto* member = llvm::dyn_cast<clang::MemberExpr>(&expr);
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&expr);
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&expr);
  if ((member != nullptr && member->getMemberDecl()->getIdentifier() == nullptr) ||
      (call != nullptr && llvm::isa_and_nonnull<clang::CXXConversionDecl>(call->getCalleeDecl())) ||
      (name != nullptr && name->getDecl()->isImplicit()))
    return false;
  if (const clang::RecordDecl* record = type->getAsRecordDecl())
    return !record->hasFlexibleArrayMember();
  const auto* array = context.getAsConstantArrayType(type);
  return !type->isArrayType() || name != nullptr ||
         (member != nullptr && array != nullptr && array->getSExtSize() > 1);
}

/// A last member of one element or none is the old way to write a flexible array.
bool is_open_ended(const clang::ASTContext& context, clang::QualType type) {
  const auto* array = context.getAsConstantArrayType(type);
  return type->isIncompleteArrayType() || (array != nullptr && array->getSExtSize() <= 1);
}

Value as_truth(const Value& value) {
  return value.is_known() ? Value::truth(value.kind != Value::Kind::Zero) : value;
}

}  // namespace

Value HostCode::evaluate(const clang::Expr* expr, const Value& place) {
  if (++steps_taken_ > kMaxSteps) throw Unseen{};
  expr = unwrapped(expr);
  const int hazards = hazards_;
  const std::size_t reads = reads_.size();
  Value value = compute(expr, place);
  const bool is_repeatable = hazards_ == hazards && (may_load_ || reads_.size() == reads);
  if (frames_.size() > 1 || !is_repeatable || !can_spell(*context_, *expr) || !text_of(*expr))
    return value;
  if (!value.is_address()) value = new_object(Object::Kind::Indirect, expr->getType(), true);
  value.spelling = expr;
  value.is_in_array = false;
  inputs_[expr].assign(reads_.begin() + static_cast<std::ptrdiff_t>(reads), reads_.end());
  return value;
}

Value HostCode::compute(const clang::Expr* expr, const Value& place) {
  const clang::QualType type = expr->getType();
  // The code's own constants may come from macros that the real compiler sees otherwise.
  if (clang::Expr::EvalResult folded; frames_.size() > 1 && expr->isPRValue() &&
                                      type->isIntegralOrEnumerationType() &&
                                      expr->EvaluateAsInt(folded, *context_))
    return folded.Val.getInt().isZero() || folded.Val.getInt().isOne()
               ? Value::truth(folded.Val.getInt().isOne())
               : Value{};
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expr))
    return named(*name->getDecl(), name->refersToEnclosingVariableOrCapture());
  if (const auto* conversion = llvm::dyn_cast<clang::CastExpr>(expr))
    return converted(*conversion, place);
  if (const auto* single = llvm::dyn_cast<clang::UnaryOperator>(expr)) return unary(*single);
  if (const auto* both = llvm::dyn_cast<clang::BinaryOperator>(expr)) return binary(*both, place);
  if (const auto* invocation = llvm::dyn_cast<clang::CallExpr>(expr))
    return call(*invocation, place);
  if (const auto* access = llvm::dyn_cast<clang::MemberExpr>(expr)) {
    const Value object = evaluate(access->getBase());
    const auto* decl = llvm::dyn_cast<clang::FieldDecl>(access->getMemberDecl());
    if (decl == nullptr) return named(*access->getMemberDecl(), false);
    const Value member = field(object, *decl);
    // In C, the member of a returned struct is a value.
    return decl->getType()->isReferenceType() || (expr->isPRValue() && type->isScalarType())
               ? load(member, decl->getType())
               : member;
  }
  if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(expr)) {
    const Value base = evaluate(element->getBase());
    evaluate(element->getIdx());
    return base.is_in_array ? base.somewhere().member(0) : Value{};
  }
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(expr))
    return choose(
        evaluate(choice->getCond()), [&] { return evaluate(choice->getTrueExpr(), place); },
        [&] { return evaluate(choice->getFalseExpr(), place); });
  if (llvm::isa<clang::CXXThisExpr>(expr)) {
    if (frames_.size() > 1) return frames_.back().self;
    Value& self = frames_.back().self;
    if (!self.is_address()) self = new_object(Object::Kind::Indirect, type->getPointeeType(), true);
    self.spelling = expr;
    return self;
  }
  if (const auto* statements = llvm::dyn_cast<clang::StmtExpr>(expr)) {
    run(statements->getSubStmt());
    if (!known_) throw Unseen{};
    ++hazards_;
    return {};
  }
  if (const auto* bound = llvm::dyn_cast<clang::CXXBindTemporaryExpr>(expr)) {
    check_temporary(type);
    return evaluate(bound->getSubExpr(), place);
  }
  if (llvm::isa<clang::StringLiteral, clang::PredefinedExpr>(expr))
    return new_object(Object::Kind::Own, type);
  if (llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::ImaginaryLiteral,
                clang::CharacterLiteral, clang::CXXBoolLiteralExpr, clang::CXXNullPtrLiteralExpr,
                clang::GNUNullExpr, clang::SourceLocExpr, clang::TypeTraitExpr,
                clang::CXXNoexceptExpr, clang::OffsetOfExpr>(expr))
    return {};
  if (const auto* size = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(expr);
      size != nullptr && !size->getTypeOfArgument()->isVariablyModifiedType())
    return {};

  // What is left creates an object. A compound literal outlives the statement.
  if (llvm::isa<clang::CompoundLiteralExpr>(expr) && !is_small(*context_, type)) throw Unseen{};
  const Value object =
      place.is_address() && expr->isPRValue() ? place : new_object(Object::Kind::Own, type);
  ++hazards_;
  if (const auto* made = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(expr))
    initialise(object, type, made->getSubExpr());
  else if (const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(expr))
    initialise(object, type, literal->getInitializer());
  else if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(expr))
    construct(object, *construction);
  else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(expr))
    initialise_list(object, *list);
  else if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(expr))
    for (const clang::Expr* capture : lambda->capture_inits()) run(capture);
  else if (llvm::isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(expr))
    store(object, type, type->isPointerType() ? Value::truth(false) : Value{});
  else
    throw Unseen{};
  return expr->isPRValue() && type->isScalarType() ? load(object, type) : object;
}

Value HostCode::named(const clang::ValueDecl& decl, bool is_captured) {
  if (llvm::isa<clang::FunctionDecl, clang::EnumConstantDecl>(decl)) return {};
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(&decl);
  if (variable == nullptr || variable->getTLSKind() == clang::VarDecl::TLS_Dynamic) throw Unseen{};
  if (const auto own = frames_.back().names.find(variable); own != frames_.back().names.end()) {
    // It does not exist yet where the steps go.
    if (frames_.size() == 1) ++hazards_;
    return own->second;
  }
  const clang::QualType type = variable->getType();
  const clang::QualType target = type.getNonReferenceType();
  const auto [entry, is_new] = outer_.try_emplace(variable->getCanonicalDecl());
  if (is_new && type->isReferenceType())
    entry->second = new_object(Object::Kind::Indirect, target, true);
  else if (is_new && clang::QualType(type).isConstantStorage(*context_, true, true))
    entry->second = new_object(Object::Kind::Own, type);
  else if (is_new)
    entry->second = new_object(Object::Kind::Named, type, !is_small(*context_, type));
  return is_captured ? new_object(Object::Kind::Captured, target, entry->second.object->may_be_away)
                           .somewhere()
                     : entry->second;
}

Value HostCode::field(const Value& object, const clang::FieldDecl& decl) {
  if (is_open_ended(*context_, decl.getType()) && object.is_address() && object.object->may_be_away)
    return {};
  if (decl.isBitField()) return object.somewhere();
  return object.member(static_cast<std::int64_t>(context_->getFieldOffset(&decl) / 8));
}

Value HostCode::converted(const clang::CastExpr& conversion, const Value& place) {
  const clang::Expr* operand = conversion.getSubExpr();
  const clang::QualType from = operand->getType();
  if (conversion.getType()->isVariablyModifiedType() &&
      llvm::isa<clang::ExplicitCastExpr>(conversion))
    throw Unseen{};
  Value value = evaluate(operand);
  switch (conversion.getCastKind()) {
    case clang::CK_LValueToRValue: {
      if (!from->isRecordType()) return load(value, from);
      const Value object = place.is_address() ? place : new_object(Object::Kind::Own, from);
      copy(object, value, from);
      return object;
    }
    case clang::CK_ArrayToPointerDecay: value.is_in_array = value.is_address(); return value;
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase: {
      const clang::CXXRecordDecl* derived =
          from->isPointerType() ? from->getPointeeCXXRecordDecl() : from->getAsCXXRecordDecl();
      for (const clang::CXXBaseSpecifier* base : conversion.path()) {
        value = value.member(base_offset(*derived, base->getType(), base->isVirtual()));
        derived = base->getType()->getAsCXXRecordDecl();
      }
      return value;
    }
    case clang::CK_NullToPointer: return Value::truth(false);
    case clang::CK_PointerToBoolean:
    case clang::CK_IntegralToBoolean: return as_truth(value);
    case clang::CK_IntegralCast: return value;
    // A view as another type may be larger than the lvalue that a step names.
    case clang::CK_BitCast:
    case clang::CK_LValueBitCast:
    case clang::CK_BaseToDerived:
      return value.is_address() && value.object->may_be_away ? Value{} : value;
    case clang::CK_Dynamic:
    case clang::CK_LValueToRValueBitCast:
    case clang::CK_ToUnion: throw Unseen{};
    default: return {};
  }
}

Value HostCode::unary(const clang::UnaryOperator& expr) {
  const clang::QualType type = expr.getSubExpr()->getType();
  const Value operand = evaluate(expr.getSubExpr());
  if (expr.isIncrementDecrementOp()) {
    const std::size_t writes = writes_.size();
    store(operand, type, {});
    if (&expr == last_write_) writes_.resize(writes);
    return expr.isGLValue() ? operand : Value{};
  }
  switch (expr.getOpcode()) {
    case clang::UO_AddrOf:
    case clang::UO_Deref: return operand.member(0);
    case clang::UO_Real:
    case clang::UO_Imag: return expr.isGLValue() ? operand.somewhere() : Value{};
    case clang::UO_LNot:
      return operand.is_known() ? Value::truth(operand.kind == Value::Kind::Zero) : Value{};
    case clang::UO_Coawait: throw Unseen{};
    default: return {};
  }
}

Value HostCode::binary(const clang::BinaryOperator& expr, const Value& place) {
  if (expr.isAssignmentOp()) return assign(expr);
  const Value left = evaluate(expr.getLHS());
  if (expr.isCommaOp()) return evaluate(expr.getRHS(), place);
  if (expr.isLogicalOp()) {
    const bool is_and = expr.getOpcode() == clang::BO_LAnd;
    const auto rest = [&] { return as_truth(evaluate(expr.getRHS())); };
    const auto settled = [&] { return Value::truth(!is_and); };
    return is_and ? choose(left, rest, settled) : choose(left, settled, rest);
  }
  const Value right = evaluate(expr.getRHS());
  if ((expr.getOpcode() == clang::BO_Div || expr.getOpcode() == clang::BO_Rem) &&
      open_conditions_ > 0 &&
      !llvm::isa<clang::IntegerLiteral>(expr.getRHS()->IgnoreParenImpCasts()))
    ++hazards_;
  if (expr.isAdditiveOp() && expr.getType()->isPointerType()) {
    const Value& pointer = expr.getLHS()->getType()->isPointerType() ? left : right;
    return pointer.is_in_array ? pointer.somewhere() : Value{};
  }
  if (left.kind != Value::Kind::Zero || right.kind != Value::Kind::Zero) return {};
  if (expr.isEqualityOp()) return Value::truth(expr.getOpcode() == clang::BO_EQ);
  return expr.getOpcode() == clang::BO_Sub ? left : Value{};
}

Value HostCode::assign(const clang::BinaryOperator& expr) {
  const clang::QualType type = expr.getLHS()->getType();
  const Value value = evaluate(expr.getRHS());
  const Value place = evaluate(expr.getLHS());
  const std::size_t writes = writes_.size();
  if (type->isRecordType())
    copy(place, value, type);
  else
    store(place, type, expr.isCompoundAssignmentOp() ? Value{} : value);
  if (&expr == last_write_) writes_.resize(writes);
  return expr.isGLValue() || type->isRecordType() ? place : Value{};
}

}  // namespace toroid::frontend
