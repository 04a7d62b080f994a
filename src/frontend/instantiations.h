#pragma once

#include "frontend/sites.h"

namespace toroid::frontend {

/// A constant expression, valid at the site, that holds in this instantiation. It tests the
/// template arguments that can be named there, so two instantiations may get the same one.
std::string instantiation_selector(const clang::ASTContext& context, const Site& site);

}  // namespace toroid::frontend
