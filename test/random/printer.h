#pragma once

#include "random/program.h"

namespace toroid::random {

/// A source file that runs several programs, one after the other. Each prints a line: its seed, and
/// for each of its sizes a hash of its data and the floating-point flags that it raised.
struct Source {
  std::string text;
  /// Where each program starts.
  std::vector<long> first_lines;

  /// The position of the program that holds a line.
  [[nodiscard]] std::size_t program_at(long line) const;
};

/// Requires: the programs are valid, of one language, and differ in their seeds.
Source print(const std::vector<Program>& programs);

/// The variable's name in that file.
std::string name_in_source(const Program& program, const Variable& variable);

}  // namespace toroid::random
