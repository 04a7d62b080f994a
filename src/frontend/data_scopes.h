#pragma once

#include "frontend/walker.h"

namespace toroid::frontend {

/// Gives `file` its data scopes: the longest runs of statements that call regions more than once,
/// or drop their results, and in which no statement always needs every array at home. Each
/// `#pragma toroid data` adds its statement, or the reason why it cannot be one.
void find_data_scopes(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas,
                      const std::vector<const clang::FunctionDecl*>& functions,
                      const std::vector<Candidate>& candidates, SourceFile& file);

}  // namespace toroid::frontend
