#include "random/spellings.h"

#include "random/arithmetic.h"

namespace toroid::random {
namespace {

using enum Spelling::Handle;

Spelling flat_pointer(const std::string& element) {
  return {.handle = Pointer,
          .declaration = "$T *$a = ($T *)malloc($count * sizeof($T));",
          .parameter = "$T *$a",
          .element = element,
          .release = "free($a);"};
}

Spelling pointer_to_rows(std::optional<Language> language, const std::string& rows) {
  return {.only_in = language,
          .handle = Pointer,
          .declaration = "$T (*$a)" + rows + " = ($T (*)" + rows + ")malloc($count * sizeof($T));",
          .parameter = "$T $a[]" + rows,
          .element = "$a$at",
          .release = "free($a);"};
}

Spelling object(const std::string& header, const std::string& type, const std::string& arguments,
                const std::string& element, int least_rank = 1, int most_rank = 3) {
  return {.least_rank = least_rank,
          .most_rank = most_rank,
          .only_in = Language::Cxx,
          .handle = Object,
          .header = header,
          .declaration = type + " $a" + arguments + ";",
          .parameter = type + " &$a",
          .element = element};
}

Spelling scalar(const std::string& parameter, std::optional<Language> language = {}) {
  return {.least_rank = 0,
          .most_rank = 0,
          .only_in = language,
          .declaration = "$T $a;",
          .parameter = parameter,
          .element = "$a"};
}

}  // namespace

bool Spelling::has_strides() const {
  return element.find("wise") != std::string::npos ||
         parameter.find("$strides") != std::string::npos;
}

bool Spelling::suits(Language language, const ElementType& type, int rank) const {
  return rank >= least_rank && rank <= most_rank && only_in.value_or(language) == language &&
         !(type.is_bool() && header == "vector");
}

std::span<const Spelling> spellings() {
  static const std::vector<Spelling> all{
      {.least_rank = 0, .at_file_scope = "static $T $a$all;", .element = "$a$at"},
      scalar("$T $a"),
      scalar("$T &$a", Language::Cxx),
      {.least_rank = 0,
       .most_rank = 0,
       .declaration = "$T ${a}_object, *$a = &${a}_object;",
       .parameter = "$T *$a",
       .element = "(*$a)"},
      {.declaration = "$T $a$all;", .parameter = "$T $a$all", .element = "$a$at"},
      pointer_to_rows({}, "$inner"),
      pointer_to_rows(Language::C, "$strides"),
      flat_pointer("$a[$rowwise]"),
      flat_pointer("(*($a + ($columnwise)))"),
      {.least_rank = 2,
       .most_rank = 2,
       .handle = Pointer,
       .declaration = "$T **$a = ($T **)malloc($e0 * sizeof($T *));\n"
                      "for (int row = $e0; row-- > 0;) $a[row] = ($T *)malloc($e1 * sizeof($T));",
       .parameter = "$T **$a",
       .element = "$a$at",
       .release = "for (int row = 0; row < $e0; row++) free($a[row]);\nfree($a);"},
      {.at_file_scope = "struct $S { char tag; $T value; };",
       .declaration =
           "struct $S (*$a)$inner = (struct $S (*)$inner)malloc($count * sizeof(struct $S));",
       .parameter = "struct $S (*$a)$inner",
       .element = "$a$at.value",
       .neighbour = "$a$at.tag",
       .release = "free($a);"},
      {.least_rank = 2,
       .most_rank = 2,
       .at_file_scope = "struct $S { long stride; $T *data; };",
       .declaration = "struct $S $a = {$e1, ($T *)malloc($count * sizeof($T))};",
       .parameter = "struct $S $a",
       .element = "$a.data[($i0) * $a.stride + ($i1)]",
       .release = "free($a.data);"},
      object("vector", "std::vector<$T>", "($count)", "$a[$rowwise]"),
      object("vector", "std::vector<std::vector<$T>>", "($e0, std::vector<$T>($e1))", "$a$at", 2,
             2),
      object("vector", "std::vector<$T>", "($count)", "$a.at($i0)", 1, 1),
      object("vector", "Matrix<$T>", "($e0, $e1)", "$a($i0, $i1)", 2, 2),
      object("array", "std::array<$T, $e0>", "", "$a$at", 1, 1),
      object("array", "std::array<std::array<$T, $e1>, $e0>", "", "$a$at", 2, 2),
      object("memory", "std::unique_ptr<$T[]>", "(new $T[$count])", "$a[$rowwise]"),
      object("memory", "std::shared_ptr<$T[]>", "(new $T[$count])", "$a[$rowwise]"),
      {.only_in = Language::Cxx,
       .handle = Object,
       .header = "span",
       .declaration = "std::span<$T> $a(new $T[$count], $count);",
       .parameter = "std::span<$T> $a",
       .element = "$a[$rowwise]",
       .release = "delete[] $a.data();"},
  };
  return all;
}

}  // namespace toroid::random
