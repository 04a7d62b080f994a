#pragma once

// Puts the translations of regions together into one file.

#include <vector>

#include "model/refusal.h"

namespace toroid {

/// Stands for the name of a region's toroid_region in its translation, and starts its other names.
constexpr char kRegionName = '\x01';

/// `text` with `name` for each kRegionName.
std::string with_name(const std::string& text, const std::string& name);

/// Goes before the definitions of a region at `location`, whose `#line` directives use it.
std::string source_macro(const Location& location);

/// The whole output: the generated `definitions`, and then the user's `program`. Of the macros
/// that the command line gives, those that could spoil the generated code are hidden from it.
std::string with_definitions(const std::string& definitions, const std::string& program,
                             const std::vector<std::string>& given_macros);

}  // namespace toroid
