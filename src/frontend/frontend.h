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

  friend auto operator<=>(const Span&, const Span&) = default;
};

struct Include {
  /// From the '#' to the end of the file's name.
  Span span;
  /// It was found in the includer's own folder.
  bool is_beside = false;
  /// Absolute.
  std::string path;
  /// Nothing if an include guard or `#pragma once` skipped the file.
  std::optional<std::size_t> entered;
};

/// The number and the file name that the compiler gives the line at `offset`.
struct LineMark {
  std::size_t offset = 0;
  long line = 1;
  std::string file;
};

/// The main file, or one inclusion of a header.
struct Text {
  std::string name;
  std::string path;
  std::string contents;
  std::vector<Include> includes;
  /// What its `#line` directives say, in order.
  std::vector<LineMark> marks;
  std::optional<Span> pragma_once;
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

/// One call of toroid/resident.h that goes into the code around regions.
struct HostStep {
  enum class Kind : std::uint8_t {
    Keep,     ///< The regions that come next may leave their arrays on the ranks.
    Read,     ///< The code reads the lvalue `operand`.
    Write,    ///< It may also write it.
    ReadAll,  ///< It may read any memory.
    Release,  ///< It may do anything.
  };
  Kind kind = Kind::Release;
  std::string operand;

  friend bool operator==(const HostStep&, const HostStep&) = default;
};

/// Steps, and the code that needs them.
struct Stop {
  enum class Form : std::uint8_t {
    InBlock,     ///< A statement of a block. Only the start of its span counts.
    Alone,       ///< A statement that is the body of another.
    Expression,  ///< A loop's condition or increment. Likewise only the start.
  };
  Span span;
  Form form = Form::InBlock;
  std::vector<HostStep> steps;

  friend bool operator==(const Stop&, const Stop&) = default;
};

/// Statements between whose regions arrays stay on the ranks.
struct DataScope {
  Span statements;
  /// They declare nothing, so they can become a block.
  bool takes_braces = false;
  /// Its function may run inside another scope, which then goes on after this one.
  bool may_be_nested = false;
  /// Pointers to arrays that nothing reads after it.
  std::vector<std::string> discarded;
  /// Both include those of the functions that it calls. A region is given by its statements.
  std::vector<Stop> stops;
  std::vector<Span> regions;
};

struct SourceFile {
  /// The main file comes first.
  std::vector<Text> texts;
  std::vector<Span> pragmas;
  /// The names of the macros that -D defines.
  std::vector<std::string> given_macros;
  /// The compiler's flags allow floating-point sums to be reordered.
  bool reassociates = false;
  std::vector<Region> regions;
  std::vector<DataScope> scopes;
  /// Why some `#pragma toroid data` have no effect.
  std::vector<Refusal> failed_scopes;
};

/// Parses `path` as a compiler with these flags would. With `finds_loops`, each outermost loop of
/// the main file that no pragma covers is a region too. Returns nothing if the file has errors,
/// which go to `sink`, or without one to standard error in Clang's format.
std::optional<SourceFile> read_source(const std::string& path,
                                      const std::vector<std::string>& flags,
                                      bool finds_loops = false, const MessageSink& sink = {});

}  // namespace toroid
