#pragma once

#include <clang/AST/ASTContext.h>

#include "frontend/frontend.h"

namespace toroid::frontend {

/// What some code outside regions may do to arrays that are resident.
struct Effects {
  /// What must happen before it. Nothing if it leaves all such arrays alone.
  std::vector<HostStep> steps;
  /// The functions with regions that it calls.
  std::vector<const clang::FunctionDecl*> calls;
};

/// What the analysis may do with a function that has a body.
enum class Callee : std::uint8_t {
  Plain,        ///< It has no regions: look into it.
  WithRegions,  ///< Its own code takes the steps that it needs.
  Opaque,
};

using CalleeKinds = llvm::function_ref<Callee(const clang::FunctionDecl&)>;

/// Runs `statements` abstractly, through all the calls that it can see into. An access is harmless
/// if it is to a variable that is too small to hold a resident array. For another, the step names
/// the lvalue if that can be evaluated beforehand, and otherwise covers all arrays.
///
///   std::swap(u, next);             nothing, even if they own vectors
///   printf("%g", u[n / 2]);         Read u[n / 2]
///   for (i ...) sum += u[i];        ReadAll
///   save(u);                        Release, if `save` is defined elsewhere
Effects find_effects(clang::ASTContext& context, llvm::ArrayRef<const clang::Stmt*> statements,
                     CalleeKinds kinds);

/// Whether a variable of `type` is too small to hold a resident array.
bool is_small(const clang::ASTContext& context, clang::QualType type);

/// Whether the end of `variable`'s life may free or reuse the memory of a resident array.
bool dies_with_arrays(const clang::ASTContext& context, const clang::VarDecl& variable);

}  // namespace toroid::frontend
