
#include "frontend/reader.h"

namespace toroid::frontend {

Place Reader::lvalue(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const Setting at(position_, frames_.size() == 1 ? expr->getExprLoc() : position_);
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(expr)) return named(*reference);
  if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(expr)) {
    if (!element->getBase()->getType()->isPointerType()) refuse_construct(*expr);
    const Place base = pointer(element->getBase());
    return moved(base, cast(Type::Int64, number(element->getIdx())));
  }
  if (const auto* access = llvm::dyn_cast<clang::MemberExpr>(expr)) {
    if (const auto* shared = llvm::dyn_cast<clang::VarDecl>(access->getMemberDecl()))
      return outer_variable(*shared);
    const auto* decl = llvm::dyn_cast<clang::FieldDecl>(access->getMemberDecl());
    if (decl == nullptr) refuse_construct(*expr);
    const Place place =
        field(access->isArrow() ? pointer(access->getBase()) : lvalue(access->getBase()), *decl);
    return decl->getType()->isReferenceType() ? load_pointer(place, decl->getType()) : place;
  }
  if (const auto* single = llvm::dyn_cast<clang::UnaryOperator>(expr)) {
    const clang::Expr* operand = single->getSubExpr();
    if (single->getOpcode() == clang::UO_Deref) return pointer(operand);
    if (!operand->getType()->isAnyComplexType() || single->isIncrementDecrementOp())
      refuse_nested("an increment");
    Place place = lvalue(operand);
    if (place.choice) place = constant_place(load(place, operand->getType()));
    place.part = single->getOpcode() == clang::UO_Real ? Op::Real : Op::Imaginary;
    place.complex_type = type_of(operand->getType());
    return place;
  }
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(expr);
      choice != nullptr && expr->isGLValue())
    return chosen_place(*choice, &Reader::lvalue);
  if (const auto* made = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(expr)) {
    const bool is_constant =
        expr->getType().isConstQualified() && expr->getType()->isArithmeticType();
    return is_constant ? constant_place(number(made->getSubExpr())) : temporary(made->getSubExpr());
  }
  if (const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(expr))
    return temporary(literal->getInitializer());
  if (expr->isPRValue()) return temporary(expr);
  if (const auto* conversion = llvm::dyn_cast<clang::CastExpr>(expr))
    return base_class(lvalue(conversion->getSubExpr()), *conversion);
  if (const auto* invocation = llvm::dyn_cast<clang::CallExpr>(expr))
    if (const auto result = call(*invocation, {}, true)) return *result;
  if (llvm::isa<clang::BinaryOperator>(expr)) refuse_nested("an assignment or comma");
  refuse_construct(*expr);
}

Place Reader::pointer(const clang::Expr* expr) {
  expr = unwrapped(expr);
  if (llvm::isa<clang::CXXThisExpr>(expr)) return self();
  if (const auto* conversion = llvm::dyn_cast<clang::CastExpr>(expr)) {
    const clang::Expr* operand = conversion->getSubExpr();
    if (conversion->getCastKind() == clang::CK_LValueToRValue)
      return load_pointer(lvalue(operand), operand->getType());
    if (conversion->getCastKind() == clang::CK_ArrayToPointerDecay)
      return decayed(lvalue(operand), operand->getType());
    if (!operand->getType()->isPointerType())
      refuse("a pointer is null or made from a number", kIndexInstead);
    return base_class(pointer(operand), *conversion);
  }
  if (const auto* single = llvm::dyn_cast<clang::UnaryOperator>(expr)) {
    if (single->getOpcode() == clang::UO_AddrOf) return lvalue(single->getSubExpr());
    if (single->isPostfix() && pointers_may_move_) {
      Place old = load_pointer(lvalue(single->getSubExpr()), single->getType());
      step(*single);
      return old;
    }
    refuse_moving_pointer();
  }
  if (const auto* sum = llvm::dyn_cast<clang::BinaryOperator>(expr);
      sum != nullptr && sum->isAdditiveOp()) {
    const bool leads = sum->getLHS()->getType()->isPointerType();
    const Place base = pointer(leads ? sum->getLHS() : sum->getRHS());
    const ExprPtr count = cast(Type::Int64, number(leads ? sum->getRHS() : sum->getLHS()));
    return moved(base, sum->getOpcode() == clang::BO_Add ? count : negate_index(count));
  }
  if (const auto* invocation = llvm::dyn_cast<clang::CallExpr>(expr))
    if (const auto result = call(*invocation, {}, true)) return *result;
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(expr))
    return chosen_place(*choice, &Reader::pointer);
  refuse_construct(*expr);
}

Place Reader::field(const Place& object, const clang::FieldDecl& decl) {
  if (decl.isBitField() || decl.getParent()->isUnion())
    refuse("'" + decl.getNameAsString() + "' is a bit-field or a member of a union",
           "use a plain member");
  const auto offset = static_cast<std::int64_t>(context_->getFieldOffset(&decl) / 8);
  if (!decl.getType()->isIncompleteType() &&
      context_->getDeclAlign(&decl) < context_->getTypeAlignInChars(decl.getType()) &&
      !decl.getType()->isReferenceType())
    refuse("'" + decl.getNameAsString() + "' is a member of a packed struct",
           "do not pack the struct");
  return member(object, offset, decl.getNameAsString());
}

Place Reader::base_class(Place object, const clang::CastExpr& conversion) {
  const clang::QualType from = conversion.getSubExpr()->getType();
  const clang::QualType to = conversion.getType();
  if (conversion.getCastKind() == clang::CK_BitCast && from->isPointerType() &&
      context_->typesAreCompatible(from->getPointeeType(), to->getPointeeType(), true))
    return object;
  const bool is_downward = conversion.getCastKind() == clang::CK_BaseToDerived;
  if (!is_downward && conversion.getCastKind() != clang::CK_DerivedToBase &&
      conversion.getCastKind() != clang::CK_UncheckedDerivedToBase)
    refuse("memory is viewed as another type", "make the cast before the region");
  const clang::QualType whole = is_downward ? to : from;
  const clang::CXXRecordDecl* derived =
      whole->isPointerType() ? whole->getPointeeCXXRecordDecl() : whole->getAsCXXRecordDecl();
  std::int64_t offset = 0;
  for (const clang::CXXBaseSpecifier* base : conversion.path()) {
    if (base->isVirtual())
      refuse("a virtual base class is used", "copy its members to variables first");
    offset += offset_of_base(*derived, base->getType());
    derived = base->getType()->getAsCXXRecordDecl();
  }
  return member(object, is_downward ? -offset : offset, "");
}

Place Reader::decayed(const Place& array, clang::QualType type) {
  if (array.choice)
    return map_alternatives(array, [&](const Place& one) { return decayed(one, type); });
  std::optional<std::int64_t> extent;
  // A last member of one element or none is the old way to write a flexible array.
  if (const auto* fixed = context_->getAsConstantArrayType(type);
      fixed != nullptr && fixed->getSExtSize() > 1)
    extent = fixed->getSExtSize();
  return first_element(array, stride_of(context_->getAsArrayType(type)->getElementType(), array),
                       extent);
}

Place Reader::moved(const Place& pointer, const ExprPtr& count) {
  if (pointer.choice)
    return map_alternatives(pointer, [&](const Place& one) { return moved(one, count); });
  const std::optional<Place> result = advanced(pointer, count);
  if (!result) refuse("arithmetic on a pointer that does not point into an array", kIndexInstead);
  return *result;
}

ExprPtr Reader::stride_of(clang::QualType element, const Place& container) {
  if (element->isIncompleteType() || element->isFunctionType()) return integer(1);
  if (element->isConstantSizeType())
    return integer(context_->getTypeSizeInChars(element).getQuantity());
  if (container.typed.empty() && !container.local)
    refuse("the size of a variable-length row is not known",
           "declare the pointer before the region");
  return make(Op::Outside, Type::Int64, {}, 0, "(long)sizeof(" + container.typed + "[0])");
}

ExprPtr Reader::load(const Place& place, clang::QualType type) {
  const Type number_type = type_of(type);
  if (const auto& choice = place.choice)
    return make(Op::Select, number_type,
                {choice->condition, load(choice->yes, type), load(choice->no, type)});
  const ExprPtr whole = place.constant
                            ? place.constant
                            : table_.load(place, place.part ? place.complex_type : number_type);
  return place.part ? make(*place.part, number_type, {whole}) : whole;
}

void Reader::store(const Place& place, const ExprPtr& value) {
  if (const auto& choice = place.choice) {
    output_->push_back({.kind = Node::Kind::If,
                        .location = here(),
                        .condition = choice->condition,
                        .body = recorded([&] { store(choice->yes, value); }),
                        .otherwise = recorded([&] { store(choice->no, value); })});
    return;
  }
  if (place.constant)
    refuse("a constant, or a part of a chosen complex number, is assigned to",
           "assign to a variable, in each branch of an 'if'");
  if (first_writable_ && place.local.value_or(-1) < *first_writable_)
    refuse("'" + place.name + "' is changed as a side effect of computing a value",
           "make the change a statement of its own");
  if (!place.part) {
    output_->push_back(assignment(here(), table_.load(place, value->type), value));
    return;
  }
  const ExprPtr whole = table_.load(place, place.complex_type);
  std::vector parts{make(Op::Real, value->type, {whole}),
                    make(Op::Imaginary, value->type, {whole})};
  parts[place.part == Op::Real ? 0 : 1] = value;
  output_->push_back(assignment(here(), whole, make(Op::Complex, whole->type, parts)));
}

Place Reader::load_pointer(const Place& place, clang::QualType type) {
  if (type.isVolatileQualified()) type_of(type);
  if (place.choice)
    return map_alternatives(place, [&](const Place& one) { return load_pointer(one, type); });
  if (!place.local) return pointee(place, stride_of(type->getPointeeType(), place));
  const auto held = held_pointers_.find({*place.local, place.levels.back().offset});
  if (held == held_pointers_.end() || !place.levels.back().indices.empty()) refuse_moving_pointer();
  return held->second;
}

void Reader::store_pointer(const Place& place, const Place& target) {
  if (!place.local || !pointers_may_move_) refuse_moving_pointer();
  held_pointers_[{*place.local, place.levels.back().offset}] = target;
}

Place Reader::new_local(const std::string& name) { return table_.new_local(name, loop_depth_); }

/// A place that stays the same even if the variables in its subscripts change.
Place Reader::stable(Place place) {
  if (const auto& choice = place.choice) return stable_choice(*choice);
  if (place.constant) place.constant = snapshot(place.constant);
  for (Level& level : place.levels)
    for (Index& index : level.indices) index.value = snapshot(index.value);
  return place;
}

ExprPtr Reader::snapshot(const ExprPtr& value) {
  if (!any_node(value, [&](const Expr& node) {
        return node.op == Op::Load && !settled_.contains(node.id);
      }))
    return value;
  ExprPtr copy = table_.load(new_local("held"), value->type);
  output_->push_back(assignment(here(), copy, value));
  settled_.insert(copy->id);
  return copy;
}

}  // namespace toroid::frontend
