#pragma once

#include <string>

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

}  // namespace toroid
