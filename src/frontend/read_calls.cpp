#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSet.h>

#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

constexpr std::size_t kMaxCallDepth = 32;
constexpr std::int64_t kMaxCopiedElements = 64;
/// A larger value is computed once, into a temporary, and not at each use.
constexpr int kMaxRepeatedNodes = 48;

/// Whether a library function's result depends only on its arguments, and it changes nothing but
/// errno and the floating-point flags.
bool is_pure_library_function(llvm::StringRef name) {
  static const llvm::StringSet<> exact{
      "abs",         "labs",          "llabs",       "isnan",     "isinf",          "isinf_sign",
      "isfinite",    "isnormal",      "signbit",     "isgreater", "isgreaterequal", "isless",
      "islessequal", "islessgreater", "isunordered", "popcount",  "popcountl",      "popcountll",
      "clz",         "clzl",          "clzll",       "ctz",       "ctzl",           "ctzll"};
  static const llvm::StringSet<> with_suffix{
      "acos",   "acosh",    "asin",   "asinh",   "atan",      "atan2",     "atanh", "cbrt",
      "ceil",   "copysign", "cos",    "cosh",    "erf",       "erfc",      "exp",   "exp2",
      "expm1",  "fabs",     "fdim",   "floor",   "fma",       "fmax",      "fmin",  "fmod",
      "hypot",  "ilogb",    "ldexp",  "llrint",  "llround",   "log",       "log10", "log1p",
      "log2",   "logb",     "lrint",  "lround",  "nearbyint", "nextafter", "pow",   "remainder",
      "rint",   "round",    "scalbn", "scalbln", "sin",       "sinh",      "sqrt",  "tan",
      "tanh",   "tgamma",   "trunc",  "cabs",    "cacos",     "cacosh",    "carg",  "casin",
      "casinh", "catan",    "catanh", "ccos",    "ccosh",     "cexp",      "cimag", "clog",
      "conj",   "cpow",     "cproj",  "creal",   "csin",      "csinh",     "csqrt", "ctan",
      "ctanh"};
  return exact.contains(name) || with_suffix.contains(name) ||
         ((name.ends_with("f") || name.ends_with("l")) && with_suffix.contains(name.drop_back()));
}

bool is_trivial_assignment(const clang::FunctionDecl& function) {
  return function.isTrivial() && function.getOverloadedOperator() == clang::OO_Equal;
}

}  // namespace

bool returns_its_argument(const clang::FunctionDecl& function) {
  return llvm::is_contained({clang::Builtin::BImove, clang::Builtin::BIforward,
                             clang::Builtin::BIas_const, clang::Builtin::BIaddressof,
                             clang::Builtin::BI__addressof, clang::Builtin::BI__builtin_addressof},
                            function.getBuiltinID());
}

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
        const clang::CharUnits offset = context_->getASTRecordLayout(derived).getBaseClassOffset(
            base.getType()->getAsCXXRecordDecl());
        copy_part([&](const Place& whole) { return member(whole, offset.getQuantity(), ""); },
                  base.getType());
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

Place Reader::temporary(const clang::Expr* init) {
  Place place = new_local("value");
  initialise(place, init->getType(), init);
  return place;
}

std::optional<Place> Reader::library_call(const clang::CallExpr& expr) {
  const clang::FunctionDecl& callee = *expr.getDirectCallee();
  if (returns_its_argument(callee)) return lvalue(expr.getArg(0));
  switch (callee.getBuiltinID()) {
    case clang::Builtin::BI__builtin_expect: return constant_place(number(expr.getArg(0)));
    case clang::Builtin::BI__builtin_is_constant_evaluated:
      return constant_place(integer(0, Type::Bool));
    default: break;
  }
  if (callee.getIdentifier() == nullptr || callee.hasBody() || callee.getBuiltinID() == 0)
    return {};
  llvm::StringRef name = callee.getName();
  name.consume_front("__builtin_");
  if (name != "complex" && !is_pure_library_function(name)) return {};
  std::vector<ExprPtr> arguments;
  for (const clang::Expr* argument : expr.arguments()) arguments.push_back(number(argument));
  const Type type = type_of(expr.getType());
  return constant_place(name == "complex" ? make(Op::Complex, type, arguments)
                                          : make(Op::Call, type, arguments, 0, name.str()));
}

/// Returns a number as a constant, and a pointer or reference as its target. An object is built in
/// `result`.
std::optional<Place> Reader::call(const clang::CallExpr& expr, std::optional<Place> result,
                                  bool is_operand) {
  const clang::FunctionDecl* callee = expr.getDirectCallee();
  if (callee == nullptr)
    refuse("a function is called through a pointer", "call the function by name");
  if (auto value = library_call(expr)) return value;

  Frame frame{.function = callee, .call = &expr, .result = std::move(result)};
  llvm::ArrayRef<const clang::Expr*> arguments(expr.getArgs(), expr.getNumArgs());
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
  if (method != nullptr && method->isInstance()) {
    const auto* member_call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&expr);
    const clang::Expr* object =
        member_call != nullptr ? member_call->getImplicitObjectArgument() : arguments.front();
    if (member_call == nullptr) arguments = arguments.drop_front();
    if (method->isVirtual() && !method->hasAttr<clang::FinalAttr>())
      refuse("'" + callee->getNameAsString() + "' is a virtual function", "mark it 'final'");
    if (!method->getParent()->isLambda())
      frame.self = object->getType()->isPointerType() ? pointer(object) : lvalue(object);
    else if (object->HasSideEffects(*context_) ||
             (!method->isConst() && method->getParent()->capture_size() > 0))
      refuse("a mutable lambda keeps state between calls", "pass the state as an argument");
    if (frame.self && !is_operand) frame.self = stable(*frame.self);
    if (frame.self && is_trivial_assignment(*callee)) {
      // The first member that is copied may be a subscript of either object.
      frame.self = stable(*frame.self);
      copy(*frame.self, stable(lvalue(arguments.front())),
           method->getFunctionObjectParameterType());
      return frame.self;
    }
  }
  return run_inline(std::move(frame), arguments, is_operand);
}

std::optional<Place> Reader::run_inline(Frame frame, llvm::ArrayRef<const clang::Expr*> arguments,
                                        bool is_operand) {
  const std::string name = frame.function->getNameAsString();
  const clang::Stmt* body = frame.function->getBody(frame.function);
  if (body == nullptr || frame.function->isVariadic() || frame.function->isWeak() ||
      frame.function->getNumParams() != arguments.size())
    refuse("the call to '" + name + "' may have side effects",
           "move the call out of the region, or define the function in this file");
  if (llvm::any_of(frames_, [&](const Frame& outer) { return outer.function == frame.function; }))
    refuse("'" + name + "' is recursive", "write it as a loop");
  if (frames_.size() > kMaxCallDepth)
    refuse("calls are nested more than " + std::to_string(kMaxCallDepth) + " deep",
           "inline some of them by hand");

  // The object that an operand builds is as new as the operand.
  const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(frame.function);
  const std::optional<Place>& built = constructor != nullptr ? frame.self : frame.result;
  const int first_own = built && built->local ? *built->local : table_.local_count();
  const Setting writable(first_writable_, is_operand ? std::optional(first_own) : first_writable_);
  for (const auto [parameter, argument] : llvm::zip(frame.function->parameters(), arguments))
    frame.names[parameter] = bind(*parameter, argument, first_writable_.has_value());

  frame.loop_depth = loop_depth_;
  frames_.push_back(frame);
  check_directives(body->getSourceRange());
  if (constructor != nullptr && frame.self)
    for (const clang::CXXCtorInitializer* init : constructor->inits()) {
      if (const clang::FieldDecl* decl = init->getMember())
        initialise(field(*frame.self, *decl), decl->getType(), init->getInit());
      else if (init->isDelegatingInitializer())
        initialise(*frame.self, init->getInit()->getType(), init->getInit());
      else if (init->isBaseInitializer() && !init->isBaseVirtual())
        initialise(member(*frame.self,
                          context_->getASTRecordLayout(constructor->getParent())
                              .getBaseClassOffset(init->getBaseClass()->getAsCXXRecordDecl())
                              .getQuantity(),
                          ""),
                   init->getInit()->getType(), init->getInit());
      else
        refuse_construct(*init->getInit());
    }
  std::optional<Place> value = run(body);
  frames_.pop_back();
  return value;
}

}  // namespace toroid::frontend
