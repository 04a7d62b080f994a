#pragma once

#include "frontend/sites.h"

namespace toroid::frontend {

/// The pointer that `stmt` frees, if it is `free(p)` or `delete[] p` and does nothing else.
std::optional<std::string> freed_pointer(const clang::Stmt& stmt);

/// The arrays, and the pointers to memory of their own, that nothing but `regions` ever reads. The
/// regions lie in a run of statements of `block`, in `function`, and each run of the block has
/// new ones.
std::vector<std::string> find_dead_arrays(clang::ASTContext& context,
                                          const clang::FunctionDecl& function,
                                          const clang::Stmt& block,
                                          const std::vector<const Site*>& regions);

}  // namespace toroid::frontend
