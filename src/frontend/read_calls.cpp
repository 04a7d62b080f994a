#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSet.h>

#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

constexpr std::size_t kMaxCallDepth = 32;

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

std::optional<Place> Reader::library_call(const clang::CallExpr& expr) {
  const clang::FunctionDecl& callee = *expr.getDirectCallee();
  if (returns_its_argument(callee)) return lvalue(expr.getArg(0));
  if (ExprPtr extreme = extreme_of_list(expr)) return constant_place(std::move(extreme));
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
        initialise(
            member(*frame.self,
                   offset_of_base(*constructor->getParent(), init->getInit()->getType()), ""),
            init->getInit()->getType(), init->getInit());
      else
        refuse_construct(*init->getInit());
    }
  std::optional<Place> value = run(body);
  frames_.pop_back();
  return value;
}

}  // namespace toroid::frontend
