#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "commands/message.h"
#include "model/program.h"

namespace toroid {

/// Bytes [begin, end) of one of SourceFile::texts.
struct Span {
  std::size_t text = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Include {
  /// From the '#' to the end of the file's name.
  Span span;
  bool is_quoted = false;
  /// Absolute.
  std::string path;
  /// Nothing if an include guard or `#pragma once` skipped the file.
  std::optional<std::size_t> entered;
};

/// The main file, or one inclusion of a header.
struct Text {
  std::string name;
  std::string path;
  std::string contents;
  std::vector<Include> includes;
};

/// One `#pragma toroid` line.
struct Clauses {
  Location location;
  std::string text;
};

/// A region's meaning. In a template there is one for each instantiation.
struct Reading {
  /// A C++ constant expression that picks out this instantiation; empty if any will do.
  std::string selector;
  std::variant<Program, Refusal> program;
};

/// A function with marked regions, as --library needs to know it.
struct Routine {
  struct Parameter {
    std::string name;
    /// Empty unless it is a number, or a pointer or a reference to one.
    std::string declaration;
    /// A place where the function mentions it outside its regions.
    std::optional<Location> use_outside;
  };
  Location location;
  std::string name;
  /// The type that it returns.
  std::string result;
  /// With its braces.
  Span body;
  std::vector<Parameter> parameters;
};

/// Whole statements of one block.
struct Region {
  Location location;
  Span statements;
  /// It stands between pragmas, and was not just found in a search.
  bool is_marked = false;
  std::vector<Clauses> clauses;
  std::vector<Reading> readings;
  /// The outermost loops strictly inside it, to try if it cannot be translated as a whole.
  std::vector<Region> parts;
  /// Of a marked region that has readings: the function around it.
  std::variant<Refusal, Routine> routine;
};

struct SourceFile {
  /// The main file comes first.
  std::vector<Text> texts;
  std::vector<Span> pragmas;
  /// The compiler's flags allow floating-point sums to be reordered.
  bool reassociates = false;
  std::vector<Region> regions;
};

/// Parses `path` as a compiler with these flags would. With `finds_loops`, each outermost loop of
/// the main file that no pragma covers is a region too. Returns nothing if the file has errors,
/// which go to `sink`, or without one to standard error in Clang's format.
std::optional<SourceFile> read_source(const std::string& path,
                                      const std::vector<std::string>& flags,
                                      bool finds_loops = false, const MessageSink& sink = {});

}  // namespace toroid
