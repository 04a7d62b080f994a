#pragma once

#include "report/what_if.h"

namespace toroid {

/// Adds to `region`, the JSON of `answer`, what only the page shows: for each candidate its
/// mapping, its scaling curve and pictures of a small case, and the measured run if there is one.
void add_page_details(llvm::json::Object& region, const Survey& survey, const WhatIf& answer,
                      const Questions& questions);

}  // namespace toroid
