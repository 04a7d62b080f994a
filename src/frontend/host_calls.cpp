#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/host_code.h"
#include "frontend/syntax.h"

namespace toroid::frontend {
namespace {

constexpr std::size_t kMaxCallDepth = 32;

/// Library functions that touch only what their arguments point to, and the library's own state.
bool is_self_contained(llvm::StringRef name) {
  static const llvm::StringSet<> names{
      "printf",        "fprintf", "sprintf",  "snprintf",      "puts",
      "fputs",         "putchar", "putc",     "fputc",         "fflush",
      "clock",         "time",    "difftime", "clock_gettime", "gettimeofday",
      "omp_get_wtime", "rand",    "random",   "drand48",       "__errno_location"};
  return names.contains(name);
}

bool has_name_in_std(const clang::CXXRecordDecl* record, llvm::StringRef name) {
  return record != nullptr && record->isInStdNamespace() && record->getName() == name;
}

/// `stream << x` for a number, a C string or one of the library's manipulators.
bool is_stream_output(const clang::SourceManager& sources, const clang::CallExpr& expr) {
  if (!llvm::isa<clang::CXXOperatorCallExpr>(expr) ||
      expr.getDirectCallee()->getOverloadedOperator() != clang::OO_LessLess ||
      !has_name_in_std(expr.getArg(0)->getType()->getAsCXXRecordDecl(), "basic_ostream"))
    return false;
  const clang::QualType type = expr.getArg(1)->getType();
  if (type->isFunctionPointerType()) {
    const clang::Decl* manipulator = expr.getArg(1)->getReferencedDeclOfCallee();
    return llvm::isa_and_nonnull<clang::FunctionDecl>(manipulator) &&
           manipulator->isInStdNamespace();
  }
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return expr.getArg(1)->isPRValue() &&
         (record == nullptr ||
          (record->isAggregate() && sources.isInSystemHeader(record->getLocation()) &&
           llvm::all_of(record->fields(), [](const clang::FieldDecl* field) {
             return field->getType()->isArithmeticType();
           })));
}

bool reads_a_clock(const clang::FunctionDecl& function) {
  const auto* clock = llvm::dyn_cast<clang::CXXRecordDecl>(function.getParent());
  return clock != nullptr && function.getIdentifier() != nullptr && function.getName() == "now" &&
         (clock->getName() == "steady_clock" || clock->getName() == "system_clock");
}

}  // namespace

std::int64_t HostCode::base_offset(const clang::CXXRecordDecl& derived, clang::QualType base,
                                   bool is_virtual) {
  if (is_virtual) throw Unseen{};
  return offset_of_base(derived, base);
}

void HostCode::initialise(const Value& place, clang::QualType type, const clang::Expr* init) {
  if (type->isReferenceType() || type->isScalarType()) {
    store(place, type, evaluate(init));
  } else if (const Value built = evaluate(init, place); built != place) {
    store(place, type, {});
  }
}

void HostCode::initialise_list(const Value& place, const clang::InitListExpr& list) {
  const auto* record = list.getType()->getAsCXXRecordDecl();
  if (record != nullptr && record->getNumBases() > 0) throw Unseen{};
  // A default member initialiser speaks of the object under construction.
  const auto fill = [&](const Value& part, clang::QualType type, const clang::Expr* init) {
    if (llvm::isa<clang::CXXDefaultInitExpr>(init)) {
      frames_.push_back({.self = place});
      initialise(part, type, init);
      frames_.pop_back();
    } else {
      initialise(part, type, init);
    }
  };
  store(place, list.getType(), {});
  for (const clang::Expr* init : list.inits())
    fill(place.somewhere(),
         init->isGLValue() ? context_->getLValueReferenceType(init->getType()) : init->getType(),
         init);
  if (const clang::Expr* filler = list.getArrayFiller())
    fill(place.somewhere(), filler->getType(), filler);
}

void HostCode::construct(const Value& place, const clang::CXXConstructExpr& expr) {
  const clang::CXXConstructorDecl* constructor = expr.getConstructor();
  if (expr.requiresZeroInitialization())
    copy(place, new_object(Object::Kind::Own, expr.getType()), expr.getType());
  if (!constructor->isTrivial()) {
    if (expr.getType()->isArrayType()) throw Unseen{};
    run_inline({.function = constructor, .self = place}, {expr.getArgs(), expr.getNumArgs()});
  } else if (constructor->isCopyOrMoveConstructor()) {
    copy(place, evaluate(expr.getArg(0)), expr.getType());
  }
}

void HostCode::destroy(const Value& place, clang::QualType type) {
  if (type.isDestructedType() == clang::QualType::DK_none) return;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion()) throw Unseen{};
  if (record->getDestructor()->isUserProvided())
    run_inline({.function = record->getDestructor(), .self = place}, {});
  const std::vector<const clang::FieldDecl*> fields(record->field_begin(), record->field_end());
  for (const clang::FieldDecl* decl : llvm::reverse(fields))
    destroy(field(place, *decl), decl->getType());
  for (const clang::CXXBaseSpecifier& base : llvm::reverse(record->bases()))
    destroy(place.member(base_offset(*record, base.getType(), base.isVirtual())), base.getType());
}

/// An object whose end is not followed must have a destructor that is harmless whenever it runs.
void HostCode::check_temporary(clang::QualType type) {
  const llvm::SaveAndRestore<std::optional<Knowledge>> nothing(known_, Knowledge{});
  const std::size_t accesses = reads_.size() + writes_.size() + effects_.steps.size();
  destroy(new_object(Object::Kind::Own, type), type);
  if (reads_.size() + writes_.size() + effects_.steps.size() > accesses) throw Unseen{};
}

void HostCode::pass_to_library(const clang::Expr* argument, bool only_reads) {
  Value value = evaluate(argument);
  const clang::QualType target = argument->getType()->getPointeeType();
  if (target.isNull() || value.kind == Value::Kind::Zero || target->isFunctionType() ||
      (!context_->getFILEType().isNull() &&
       context_->hasSameUnqualifiedType(target, context_->getFILEType())))
    return;
  // A text goes on for as long as it likes.
  if ((target->isCharType() && !value.is_in_array) || target->isIncompleteType()) value = {};
  value = value.somewhere();
  const bool writes =
      !target.isConstQualified() && !(only_reads && (target->isCharType() || target->isVoidType()));
  touch(value, target, writes);
  if (writes) known_->store(value, 0, {});
}

std::optional<Value> HostCode::library_call(const clang::CallExpr& expr) {
  const clang::FunctionDecl& callee = *expr.getDirectCallee();
  const unsigned builtin = callee.getBuiltinID();
  if (returns_its_argument(callee)) return evaluate(expr.getArg(0));
  const clang::SourceManager& sources = context_->getSourceManager();
  const clang::FunctionDecl* definition = callee.getDefinition();
  if (!sources.isInSystemHeader((definition != nullptr ? definition : &callee)->getLocation()) &&
      (builtin == 0 || definition != nullptr))
    return {};
  if (is_stream_output(sources, expr)) {
    evaluate(expr.getArg(0));
    pass_to_library(expr.getArg(1), true);
    ++hazards_;
    return Value{};
  }

  llvm::StringRef name = callee.getIdentifier() != nullptr ? callee.getName() : "";
  const bool is_c_function = callee.isExternC() || builtin != 0;
  // Nothing of the program runs after these.
  if (is_c_function && (name == "abort" || name == "__assert_fail")) {
    ++hazards_;
    return Value{};
  }
  const clang::Builtin::Context& builtins = context_->BuiltinInfo;
  const bool is_arithmetic = builtin != 0 && (builtins.isConst(builtin) ||
                                              builtins.isConstWithoutErrnoAndExceptions(builtin) ||
                                              builtins.isConstWithoutExceptions(builtin));
  if (!is_arithmetic && !reads_a_clock(callee) && !(is_c_function && is_self_contained(name)))
    return {};
  for (unsigned at = 0; at < expr.getNumArgs(); ++at)
    pass_to_library(expr.getArg(at), at >= callee.getNumParams());
  ++hazards_;
  if (name == "__errno_location") return new_object(Object::Kind::Own, context_->IntTy).somewhere();
  return Value{};
}

Value HostCode::call(const clang::CallExpr& expr, const Value& place) {
  const clang::FunctionDecl* callee = expr.getDirectCallee();
  if (callee == nullptr) throw Unseen{};
  if (const std::optional<Value> value = library_call(expr)) return *value;

  const bool follows_steps = !effects_.steps.empty();
  const bool gives_object = expr.isPRValue() && expr.getType()->isRecordType();
  Frame frame{.function = callee};
  if (gives_object)
    frame.result = place.is_address() ? place : new_object(Object::Kind::Own, expr.getType());
  llvm::ArrayRef<const clang::Expr*> arguments(expr.getArgs(), expr.getNumArgs());
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    if (method->isVirtual() && !method->hasAttr<clang::FinalAttr>()) throw Unseen{};
    const auto* member_call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&expr);
    const Value object = evaluate(member_call != nullptr ? member_call->getImplicitObjectArgument()
                                                         : arguments.front());
    if (member_call == nullptr) arguments = arguments.drop_front();
    // In a lambda, `this` is the object that it captured.
    if (!method->getParent()->isLambda()) frame.self = object;
    if (method->isTrivial() && method->getOverloadedOperator() == clang::OO_Equal) {
      copy(object, evaluate(arguments.front()), method->getFunctionObjectParameterType());
      return object;
    }
    if (llvm::isa<clang::CXXDestructorDecl>(method)) throw Unseen{};
  } else {
    evaluate(expr.getCallee());
  }

  if (frames_.size() > 1 || !callee->hasBody() ||
      kinds_(*callee->getDefinition()) != Callee::WithRegions) {
    const Value result = frame.result;
    const Value returned = run_inline(std::move(frame), arguments);
    return gives_object ? result : returned;
  }
  for (const clang::Expr* argument : arguments) evaluate(argument);
  // Other operands may be evaluated after the call. And what the statement creates dies with it, so
  // no region may keep that.
  if (follows_steps || llvm::any_of(objects_, [&](const Object& object) {
        return object.kind == Object::Kind::Own && !object.type.isConstant(*context_) &&
               !is_small(*context_, object.type);
      }))
    throw Unseen{};
  if (effects_.calls.empty()) steps_before_call_ = effects_.steps.size();
  effects_.calls.push_back(callee->getDefinition());
  known_.emplace();
  ++hazards_;
  return frame.result;
}

Value HostCode::run_inline(Frame frame, llvm::ArrayRef<const clang::Expr*> arguments) {
  const clang::Stmt* body = frame.function->getBody(frame.function);
  if (body == nullptr || frame.function->isWeak() ||
      frame.function->getNumParams() != arguments.size() || frames_.size() > kMaxCallDepth ||
      kinds_(*frame.function) != Callee::Plain)
    throw Unseen{};
  for (const auto [parameter, argument] : llvm::zip(frame.function->parameters(), arguments))
    declare(*parameter, argument, frame);

  frames_.push_back(frame);
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(frame.function))
    for (const clang::CXXCtorInitializer* init : constructor->inits()) {
      const clang::QualType type = init->getInit()->getType();
      if (const clang::FieldDecl* decl = init->getMember())
        initialise(field(frame.self, *decl), decl->getType(), init->getInit());
      else if (init->isDelegatingInitializer())
        initialise(frame.self, type, init->getInit());
      else if (init->isBaseInitializer())
        initialise(
            frame.self.member(base_offset(*constructor->getParent(), type, init->isBaseVirtual())),
            type, init->getInit());
      else
        throw Unseen{};
    }
  run(body);
  if (known_) run_return(nullptr);
  known_ = frames_.back().at_exit;
  const Value returned = frames_.back().returned.value_or(Value{});
  frames_.pop_back();
  return returned;
}

}  // namespace toroid::frontend
