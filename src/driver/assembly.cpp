#include "driver/assembly.h"

#include "emit/code.h"
#include "plan/plan.h"

namespace toroid {

std::string with_name(const std::string& text, const std::string& name) {
  std::string result;
  for (const char letter : text) result += letter == kRegionName ? name : std::string(1, letter);
  return result;
}

std::string source_macro(const Location& location) {
  return "#undef TOROID_SOURCE\n#define TOROID_SOURCE " + string_literal(location.file) + "\n\n";
}

std::string with_definitions(const std::string& definitions, const std::string& program) {
  return "/* Translated by toroid " TOROID_VERSION
         ". The program itself follows the generated functions. */\n"
         "#include <toroid/begin_kernels.h>\n#if TOROID_INTERFACE != " +
         std::to_string(plan::kInterface) +
         "\n#error \"another version of toroid translated this file; translate it "
         "again\"\n#endif\n\n" +
         definitions + "#include <toroid/end_kernels.h>\n" + program;
}

}  // namespace toroid
