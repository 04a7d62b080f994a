#pragma once

#include "commands/process.h"

namespace toroid {

/// The folders of the build tree or the installation that running code belongs to.
struct Installation {
  std::string bin;
  /// It holds only toroid's headers, so it can join any search path. PREFIX/include could not.
  std::string include;
  std::string lib;
};

/// The installation that has `file` in its bin or lib.
Installation installation_around(const std::string& file);

Installation find_installation(const char* argv0);

/// Throws std::runtime_error, with the translator's hint, if it does not know one of the options.
/// For a file that is not translated: a misspelt --auto would otherwise go unnoticed.
void check_translator_options(const Installation& installation, const Words& options);

}  // namespace toroid
