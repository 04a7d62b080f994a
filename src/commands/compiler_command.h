#pragma once

#include <cstdint>

#include "commands/process.h"

namespace toroid {

/// One argument of a gcc-style command, with its value if that is a separate word.
struct Argument {
  enum class Role : std::uint8_t {
    Flag,          ///< Matters to parsing and compiling.
    Source,        ///< A C or C++ file.
    Header,        ///< One to precompile.
    Preprocessed,  ///< What -E made of a C or C++ file.
    OtherInput,    ///< An object, a library or a source in another language.
    Output,        ///< -o
    Stop,          ///< -c, -S, -E and their like.
    Language,      ///< -x
    Dependencies,  ///< -MD and its relatives.
    Linking,       ///< -L, -shared and their like.
  };
  Role role = Role::Flag;
  Words words;
  /// Of a source, a header or a preprocessed file: the name that -x has for it.
  std::string language;
};

struct CompilerCommand {
  std::vector<Argument> arguments;
  /// Each -ftoroid-OPTION, as --OPTION.
  Words translator_options;

  [[nodiscard]] Words words_of(Argument::Role role) const;
  [[nodiscard]] bool has(Argument::Role role) const { return !words_of(role).empty(); }
  [[nodiscard]] bool has(const std::string& flag) const;
  /// The value of -o.
  [[nodiscard]] std::optional<std::string> output() const;
  [[nodiscard]] bool only_preprocesses() const;
  /// It makes a program or a shared library.
  [[nodiscard]] bool links() const;
};

/// Replaces each @FILE by the words in it, as gcc does. Throws std::runtime_error.
Words expand_response_files(const Words& words);

/// Expands response files. `is_cxx` makes .c files C++, as c++ does. Throws std::runtime_error.
CompilerCommand parse_compiler_command(const Words& given, bool is_cxx);

/// The flags with which -E writes the dependency file that `command` would write for `source`.
Words dependency_flags(const CompilerCommand& command, const std::string& source);

/// Generated code declares counters in `for`, which gcc refuses in C90. If `flags` ask for that
/// standard, this gives the flags for the nearest kind of C99.
Words at_least_c99(const Words& flags);

/// Whether the compiler would fuse multiply-adds in the user's own code under `flags`.
bool fuses_multiply_adds(const Words& flags, bool is_clang);

}  // namespace toroid
