#pragma once

#include "driver/diagnostics.h"
#include "frontend/frontend.h"

namespace toroid {

/// What the command line says about the file to translate.
struct Input {
  /// "-" is standard input, which is C unless the flags have -x or a C++ standard.
  std::string path;
  /// The folder of a compile_commands.json, or empty.
  std::string database;
  std::vector<std::string> flags;
  /// The folder with toroid's own headers.
  std::string own_headers;
};

/// Parses the input. Returns nothing after it has reported errors in it, and throws
/// std::runtime_error if it cannot be read.
std::optional<SourceFile> read_input(const Input& input, bool finds_loops,
                                     Diagnostics& diagnostics);

/// Throws std::runtime_error if one of the paths is a file of `source`, or if two are the same.
/// Empty ones do not count.
void check_outputs(const SourceFile& source, const std::vector<std::string>& paths);

/// Make's rule that `target` depends on the files of `source`. As with -MP, each header is a target
/// too, so that deleting it does not stop the build.
std::string dependency_rule(const SourceFile& source, const std::string& target);

}  // namespace toroid
