#pragma once

#include "frontend/frontend.h"

namespace toroid {

struct Edit {
  Span span;
  std::string text;
};

/// The main file with `edits`, which do not overlap; those at one place apply in order. Lines keep
/// their numbers and file names. A header with edits is copied in where it was included, so the
/// result is one file and the header itself stays as it is.
std::string apply_edits(const std::vector<Text>& texts, std::vector<Edit> edits);

}  // namespace toroid
