#pragma once

#include "frontend/frontend.h"

namespace toroid {

struct Edit {
  Span span;
  std::string text;
};

/// Text for both ends of a span.
struct Wrap {
  Span span;
  std::string before;
  std::string after;
};

/// The line of `offset`, as the compiler counts it.
LineMark line_at(const Text& text, std::size_t offset);

/// Requires: any two spans are nested or apart. Of equal ones, the earlier goes outside.
std::vector<Edit> as_edits(std::vector<Wrap> wraps);

/// Whether edits to a text can take effect. They cannot in a header that comes from `-include`.
bool is_in_output(const std::vector<Text>& texts, std::size_t text);

/// The main file with `edits`, which do not overlap; those at one place apply in order. Lines keep
/// their numbers and file names. A header with edits is copied in where it was included, so the
/// result is one file and the header itself stays as it is.
std::string apply_edits(const std::vector<Text>& texts, std::vector<Edit> edits);

}  // namespace toroid
