#pragma once

#include <optional>
#include <span>

#include "random/program.h"

namespace toroid::random {

/// One way to declare and subscript a variable. In its texts:
///
///   $a  the name       $T  the element type    $S  a name for a type of its own
///   $e0, $e1  extents  $count  their product   $all  [e0][e1]...   $inner  [e1]...
///   $strides  the same as $inner, with the variables a_1...
///   $i0, $i1  subscripts   $at  [i0][i1]...    $rowwise, $columnwise  flattened with a_0...
struct Spelling {
  enum class Handle : std::uint8_t {
    Fixed,
    Object,   ///< It can be swapped, and passed in place of another.
    Pointer,  ///< It can also point to a later row.
  };
  int least_rank = 1;
  int most_rank = 3;
  std::optional<Language> only_in;
  Handle handle = Handle::Fixed;
  std::string header;
  std::string at_file_scope;
  /// Empty for a global variable.
  std::string declaration;
  std::string parameter;
  std::string element;
  /// What lies beside each element, and must not change.
  std::string neighbour;
  std::string release;

  [[nodiscard]] bool has_strides() const;
  [[nodiscard]] bool is_global() const { return declaration.empty(); }
  [[nodiscard]] bool is_passed_by_value() const { return parameter == "$T $a"; }
  [[nodiscard]] bool suits(Language language, const ElementType& type, int rank) const;
};

/// The first is a global variable, which suits everything.
std::span<const Spelling> spellings();

}  // namespace toroid::random
