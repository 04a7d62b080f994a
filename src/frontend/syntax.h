#pragma once

// Questions about the syntax tree that need no state.

#include <clang/AST/ASTContext.h>

namespace toroid::frontend {

/// Whether `stmt` can skip the statements after it.
bool may_leave(const clang::Stmt* stmt);

/// Whether it can do so by `break`.
bool has_break(const clang::Stmt* stmt);

/// Whether `stmt` is a `while` or `do` loop, or a `for` loop that `break` or `return` can leave.
bool is_open_loop(const clang::Stmt& stmt);

/// The parts of `while (i < n) { body; ++i; }`.
struct CountedWhile {
  const clang::Expr* test;
  const clang::Expr* increment;
  llvm::ArrayRef<const clang::Stmt*> body;
};

std::optional<CountedWhile> as_counted_while(const clang::Stmt& stmt);

/// `head` and then `rest`, without nulls.
std::vector<const clang::Stmt*> followed_by(llvm::ArrayRef<const clang::Stmt*> head,
                                            llvm::ArrayRef<const clang::Stmt*> rest);

/// Drops parentheses and the wrappers that change nothing about a value.
const clang::Expr* unwrapped(const clang::Expr* expr);

/// Whether it is std::move or one of its like, whose result has its argument's address.
bool returns_its_argument(const clang::FunctionDecl& function);

/// In bytes. Requires: `base` is a direct base that is not virtual.
std::int64_t offset_of_base(const clang::CXXRecordDecl& derived, clang::QualType base);

}  // namespace toroid::frontend
