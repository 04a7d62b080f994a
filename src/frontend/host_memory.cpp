#include <clang/Lex/Lexer.h>

#include "frontend/host_code.h"
#include "frontend/sites.h"

namespace toroid::frontend {

Value HostCode::new_object(Object::Kind kind, clang::QualType type, bool may_be_away) {
  return {Value::Kind::Address, &objects_.emplace_back(Object{kind, type, may_be_away}), 0};
}

std::int64_t HostCode::size_of(clang::QualType type) const {
  if (type->isReferenceType()) type = context_->VoidPtrTy;
  if (type->isIncompleteType() || !type->isConstantSizeType()) throw Unseen{};
  return context_->getTypeSizeInChars(type).getQuantity();
}

/// Nothing if a macro holds only part of it, if it would not fit on a line, or if it is written
/// elsewhere, as a default argument is.
std::optional<std::string> HostCode::text_of(const clang::Expr& expr) const {
  if (llvm::isa<clang::CXXThisExpr>(expr)) return "*this";
  const clang::SourceManager& sources = context_->getSourceManager();
  const llvm::StringRef text =
      clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(expr.getSourceRange()),
                                  sources, context_->getLangOpts());
  const bool is_plain =
      !text.empty() && text.find_first_of("\r\n") == llvm::StringRef::npos &&
      llvm::any_of(statements_, [&](const clang::Stmt* stmt) {
        return stmt != nullptr && stmt->getSourceRange().isValid() &&
               lies_in(sources, expr.getBeginLoc(),
                       sources.getExpansionRange(stmt->getSourceRange()).getAsRange());
      });
  return is_plain ? std::optional(text.str()) : std::nullopt;
}

/// Records the step that makes an access safe.
void HostCode::touch(const Value& address, clang::QualType type, bool writes) {
  // Another thread may be waiting for it.
  if (type.isVolatileQualified() || type->isAtomicType()) throw Unseen{};
  const Object* object = address.object;
  if (object != nullptr && object->kind == Object::Kind::Own) return;
  if (object != nullptr)
    (writes ? writes_ : reads_).push_back({object, address.offset, size_of(type)});
  if (writes) ++hazards_;
  if (object != nullptr && !object->may_be_away) return;

  HostStep step{HostStep::Kind::ReadAll};
  if (address.spelling != nullptr) {
    step = {writes ? HostStep::Kind::Write : HostStep::Kind::Read,
            text_of(*address.spelling).value_or("")};
    const std::vector<Cell>& inputs = inputs_[address.spelling];
    step_inputs_.insert(inputs.begin(), inputs.end());
    // The condition may be all that keeps the code from an address that leads nowhere.
    if (open_conditions_ > 0 && !inputs.empty()) ++hazards_;
  } else if (writes) {
    throw Unseen{};
  } else {
    ++hazards_;
  }
  if (!effects_.calls.empty() || !llvm::is_contained(effects_.steps, step))
    effects_.steps.push_back(step);
}

Value HostCode::load(const Value& address, clang::QualType type) {
  touch(address, type, false);
  return known_->load(address, size_of(type));
}

void HostCode::store(const Value& address, clang::QualType type, const Value& value) {
  touch(address, type, true);
  known_->store(address, size_of(type), value);
}

void HostCode::copy(const Value& to, const Value& from, clang::QualType type) {
  // An empty class may share its address with other members.
  if (const auto* record = type->getAsCXXRecordDecl(); record != nullptr && record->isEmpty())
    return;
  touch(from, type, false);
  touch(to, type, true);
  const std::int64_t data = context_->getTypeInfoDataSizeInChars(type).Width.getQuantity();
  known_->copy(to, from, data);
}

}  // namespace toroid::frontend
