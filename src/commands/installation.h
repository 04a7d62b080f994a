#pragma once

#include <string>

namespace toroid {

/// The folders of the build tree or the installation that a running tool belongs to.
struct Installation {
  std::string bin;
  std::string include;
  std::string lib;
};

Installation find_installation(const char* argv0);

}  // namespace toroid
