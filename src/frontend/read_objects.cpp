#include <clang/AST/Attr.h>

#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

constexpr std::int64_t kMaxCopiedElements = 64;

/// A larger value is computed once, into a temporary, and not at each use.
constexpr int kMaxRepeatedNodes = 48;

}  // namespace

void Reader::require_trivial_destructor(clang::QualType type) {
  if (type.isDestructedType() != clang::QualType::DK_none)
    refuse("an object of type '" + type.getAsString() + "' is created and destroyed",
           "create it before the region");
}

void Reader::initialise(const Place& place, clang::QualType type, const clang::Expr* init) {
  init = unwrapped(init);
  require_trivial_destructor(type);
  const auto* list = llvm::dyn_cast<clang::InitListExpr>(init);
  const auto* invocation = llvm::dyn_cast<clang::CallExpr>(init);
  const auto* conversion = llvm::dyn_cast<clang::CastExpr>(init);
  if (type->isPointerType() || type->isReferenceType()) {
    initialise_pointer(place, type->isPointerType() ? pointer(init) : lvalue(init));
  } else if (!type->isRecordType() && !type->isArrayType()) {
    type_of(type);
    store(place, number(init));
  } else if (list != nullptr) {
    initialise_list(place, type, *list);
  } else if (llvm::isa<clang::ImplicitValueInitExpr>(init)) {
    copy(place, {}, type);
  } else if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(init)) {
    construct(place, *construction);
  } else if (invocation != nullptr && init->isPRValue()) {
    call(*invocation, place, true);
  } else if (conversion != nullptr && conversion->getCastKind() == clang::CK_LValueToRValue) {
    copy(place, lvalue(conversion->getSubExpr()), type);
  } else if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(init)) {
    run_either(
        condition(choice->getCond()), [&] { initialise(place, type, choice->getTrueExpr()); },
        [&] { initialise(place, type, choice->getFalseExpr()); });
  } else if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(init)) {
    // Its body reads the variables themselves, so of its captures only the effects matter.
    for (const clang::Expr* capture : lambda->capture_inits())
      if (capture != nullptr) run_effect(capture);
  } else {
    refuse_construct(*init);
  }
}

/// An object that two branches both fill would have to hold two values of the pointer.
void Reader::initialise_pointer(const Place& place, const Place& target) {
  const Place fixed = stable(target);
  const bool is_new =
      place.local && !held_pointers_.contains({*place.local, place.levels.back().offset});
  const Setting allow(pointers_may_move_, pointers_may_move_ || is_new);
  store_pointer(place, fixed);
}

void Reader::initialise_list(const Place& place, clang::QualType type,
                             const clang::InitListExpr& list) {
  if (const auto* array = context_->getAsConstantArrayType(type)) {
    if (array->getSExtSize() > kMaxCopiedElements)
      refuse("a large array is initialised as a whole", "fill it with a loop");
    const Place first = decayed(place, type);
    for (std::int64_t at = 0; at < array->getSExtSize(); ++at)
      initialise(moved(first, integer(at)), array->getElementType(),
                 at < list.getNumInits() ? list.getInit(at) : list.getArrayFiller());
    return;
  }
  const auto* record = type->getAsCXXRecordDecl();
  if (!type->isRecordType() || (record != nullptr && record->getNumBases() > 0))
    refuse_construct(list);
  for (const auto [decl, init] : llvm::zip(type->getAsRecordDecl()->fields(), list.inits())) {
    // A default member initialiser speaks of the object under construction.
    const Setting object(frames_.back().self, llvm::isa<clang::CXXDefaultInitExpr>(init)
                                                  ? std::optional(place)
                                                  : frames_.back().self);
    initialise(field(place, *decl), decl->getType(), init);
  }
}

void Reader::construct(const Place& place, const clang::CXXConstructExpr& expr) {
  const clang::CXXConstructorDecl* constructor = expr.getConstructor();
  if (expr.requiresZeroInitialization()) copy(place, {}, expr.getType());
  if (constructor->isTrivial()) {
    if (constructor->isCopyOrMoveConstructor()) copy(place, lvalue(expr.getArg(0)), expr.getType());
    return;
  }
  if (expr.getType()->isArrayType()) refuse_construct(expr);
  run_inline({.function = constructor, .call = &expr, .self = place},
             {expr.getArgs(), expr.getNumArgs()}, true);
}

/// Copies an object number by number; without `from`, fills it with zeros.
void Reader::copy(const Place& to, const std::optional<Place>& from, clang::QualType type) {
  const auto copy_part = [&](const auto& part_of, clang::QualType part) {
    copy(part_of(to), from ? std::optional(part_of(*from)) : std::nullopt, part);
  };
  if (const auto* array = context_->getAsConstantArrayType(type)) {
    if (array->getSExtSize() > kMaxCopiedElements)
      refuse("a large array is copied as a whole", "copy it with a loop");
    for (std::int64_t at = 0; at < array->getSExtSize(); ++at)
      copy_part([&](const Place& whole) { return moved(decayed(whole, type), integer(at)); },
                array->getElementType());
  } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record)) {
      if (derived->isLambda()) return;
      for (const clang::CXXBaseSpecifier& base : derived->bases()) {
        const std::int64_t offset = offset_of_base(*derived, base.getType());
        copy_part([&](const Place& whole) { return member(whole, offset, ""); }, base.getType());
      }
    }
    for (const clang::FieldDecl* decl : record->fields())
      copy_part([&](const Place& whole) { return field(whole, *decl); }, decl->getType());
  } else if (type->isPointerType() || type->isReferenceType()) {
    if (from) initialise_pointer(to, load_pointer(*from, type));
  } else {
    store(to, from ? load(*from, type) : cast(type_of(type), integer(0, Type::Int32)));
  }
}

/// The place of a new variable or parameter. With `may_be_lazy`, nothing older than the current
/// operand can change while it lives, so a value that reads only such things needs no storage.
Place Reader::bind(const clang::VarDecl& variable, const clang::Expr* init, bool may_be_lazy) {
  const clang::QualType type = variable.getType();
  const auto is_steady = [&](const ExprPtr& value) {
    return (node_count(value, kMaxRepeatedNodes) < kMaxRepeatedNodes &&
            !any_node(value, [&](const Expr& node) {
              return node.op == Op::Load &&
                     (!may_be_lazy || table_.local_of(node).value_or(-1) >= first_writable_);
            }));
  };
  if (type->isReferenceType()) {
    const Place target = lvalue(init);
    return all_inputs(target, is_steady) ? target : stable(target);
  }
  require_trivial_destructor(type);
  if (variable.hasAttrs() && variable.hasAttr<clang::CleanupAttr>())
    refuse("'" + variable.getNameAsString() + "' has a cleanup function",
           "declare it before the region");
  if (init == nullptr) return new_local(variable.getNameAsString());

  ExprPtr value;
  if (type->isArithmeticType() && !uses(variable).may_change) {
    type_of(type);
    value = number(init);
    if (is_steady(value)) return constant_place(value);
  }
  Place place = new_local(variable.getNameAsString());
  // The variable is new, so even an operand may fill it.
  const Setting writable(first_writable_,
                         first_writable_ ? std::min(first_writable_, place.local) : std::nullopt);
  if (value)
    store(place, value);
  else
    initialise(place, type.getUnqualifiedType(), init);
  if (type.isVolatileQualified()) type_of(type);
  return place;
}

/// `std::min({a, b, c})` or `std::max` of numbers, whose own code moves pointers. Null for any
/// other call.
ExprPtr Reader::extreme_of_list(const clang::CallExpr& expr) {
  const clang::FunctionDecl& callee = *expr.getDirectCallee();
  const std::string name = callee.getNameAsString();
  if (!callee.isInStdNamespace() || (name != "min" && name != "max") || expr.getNumArgs() != 1 ||
      !expr.getType()->isArithmeticType())
    return nullptr;
  const auto* list =
      llvm::dyn_cast<clang::CXXStdInitializerListExpr>(expr.getArg(0)->IgnoreImplicit());
  if (list == nullptr) return nullptr;
  ExprPtr best;
  for (const clang::Expr* element :
       llvm::cast<clang::InitListExpr>(list->getSubExpr()->IgnoreImplicit())->inits()) {
    if (best && node_count(best, kMaxRepeatedNodes) >= kMaxRepeatedNodes) best = snapshot(best);
    const ExprPtr next = number(element);
    best = !best ? next
                 : make(Op::Select, next->type,
                        {make(Op::Less, Type::Bool,
                              name == "min" ? std::vector{next, best} : std::vector{best, next}),
                         next, best});
  }
  return best;
}

Place Reader::temporary(const clang::Expr* init) {
  Place place = new_local("value");
  initialise(place, init->getType(), init);
  return place;
}

}  // namespace toroid::frontend
