#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/program.h"

namespace toroid {

/// Bytes [begin, end) of the source file.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// One `#pragma toroid` line.
struct Clauses {
  Location location;
  Span span;
  std::string text;
};

/// A region's meaning. In a template there is one for each instantiation.
struct Reading {
  /// A C++ constant expression that picks out this instantiation; empty if any will do.
  std::string selector;
  std::variant<Program, Refusal> program;
};

/// The text between `#pragma scop` and `#pragma endscop`.
struct Region {
  Location location;
  /// The same place as the compiler reports it, after any `#line`.
  Location reported;
  bool in_main_file = true;
  Span opening;
  Span closing;
  std::vector<Clauses> clauses;
  std::vector<Reading> readings;
};

struct SourceFile {
  std::string text;
  bool is_cxx = false;
  /// The compiler's flags allow floating-point sums to be reordered.
  bool reassociates = false;
  std::vector<Region> regions;
};

/// Parses `path` as a compiler with these flags would. Returns nothing if the file has errors,
/// which are then on standard error in Clang's format.
std::optional<SourceFile> read_source(const std::string& path,
                                      const std::vector<std::string>& flags);

/// The flags with which `directory`/compile_commands.json compiles `path`, less the compiler,
/// the input and the outputs. Throws std::runtime_error if there is no such entry.
std::vector<std::string> recorded_flags(const std::string& directory, const std::string& path);

}  // namespace toroid
