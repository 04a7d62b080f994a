#pragma once

#include <string>
#include <vector>

namespace toroid {

/// The words with which `directory`/compile_commands.json compiles the absolute `path`, less the
/// compiler. Throws std::runtime_error if there is no such entry.
std::vector<std::string> recorded_flags(const std::string& directory, const std::string& path);

}  // namespace toroid
