#include "driver/assembly.h"

#include <llvm/ADT/StringExtras.h>

#include "emit/code.h"
#include "plan/plan.h"

namespace toroid {

std::string with_name(const std::string& text, const std::string& name) {
  return replaced(text, kRegionName, name);
}

std::string source_macro(const Location& location) {
  return "#undef TOROID_SOURCE\n#define TOROID_SOURCE " + string_literal(location.file) + "\n\n";
}

std::string with_definitions(const std::string& definitions, const std::string& program,
                             const std::vector<std::string>& given_macros) {
  std::string hiding;
  std::string restoring;
  // Macros in capitals configure the headers, and match no name that toroid makes up.
  for (const std::string& name : given_macros) {
    if (name.empty() || !llvm::isLower(name.front())) continue;
    hiding += filled("#pragma push_macro(\"$name\")\n#undef $name\n", {{"name", name}});
    restoring += filled("#pragma pop_macro(\"$name\")\n", {{"name", name}});
  }
  return "/* Translated by toroid " TOROID_VERSION
         ". The program itself follows the generated functions. */\n" +
         hiding + "#include <toroid/begin_kernels.h>\n#if TOROID_INTERFACE != " +
         std::to_string(plan::kInterface) +
         "\n#error \"another version of toroid translated this file; translate it "
         "again\"\n#endif\n\n" +
         definitions + "#include <toroid/end_kernels.h>\n" + restoring + program;
}

}  // namespace toroid
