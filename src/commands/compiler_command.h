#pragma once

#include "commands/process.h"

namespace toroid {

/// One argument of a gcc-style command, with its value if that is a separate word.
struct Argument {
  enum class Role : std::uint8_t {
    Flag,          ///< Matters to parsing and compiling.
    Source,        ///< A C or C++ file.
    OtherInput,    ///< An object, a library or a source in another language.
    Output,        ///< -o
    Stop,          ///< -c or -S
    Language,      ///< -x
    Dependencies,  ///< -MD and its relatives.
    Linking,       ///< -l, -L and their like.
  };
  Role role = Role::Flag;
  Words words;
  /// Of a source: "c" or "c++". Of any input: the -x in force.
  std::string language;
  std::string forced_language = "none";
};

struct CompilerCommand {
  std::vector<Argument> arguments;
  /// Each -ftoroid-OPTION, as --OPTION.
  Words translator_options;
  /// It only preprocesses or checks, or has no input.
  bool makes_no_code = false;

  [[nodiscard]] Words words_of(Argument::Role role) const;
};

/// Replaces each @FILE by the words in it, as gcc does. Throws std::runtime_error.
Words expand_response_files(const Words& words);

/// Expands response files. `is_cxx` makes .c files C++, as c++ does. Throws std::runtime_error.
CompilerCommand parse_compiler_command(const Words& given, bool is_cxx);

/// Whether the compiler would fuse multiply-adds in the user's own code under `flags`.
bool fuses_multiply_adds(const Words& flags, bool is_clang);

}  // namespace toroid
