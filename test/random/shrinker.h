#pragma once

#include "random/setup.h"

namespace toroid::random {

/// A program, and a way to run it.
struct Case {
  Program program;
  Setup setup;
};

/// Makes one change after another that leaves the case simpler, valid and failing, until none does.
/// `fails` is never asked about an invalid case.
Case shrink(Case failing, const std::function<bool(const Case&)>& fails);

}  // namespace toroid::random
