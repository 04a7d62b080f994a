#include "commands/prescan.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace toroid {

Prescan read_prescan(llvm::StringRef text) {
  Prescan prescan;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (!line.consume_front("#")) continue;
    const auto [directive, operands] = llvm::getToken(line);
    llvm::StringRef rest = operands.ltrim();
    if (directive == "pragma") {
      prescan.has_pragmas |= llvm::is_contained(kPragmas, llvm::getToken(rest).first);
    } else if (directive == "include") {
      prescan.is_translated |= rest.starts_with("<toroid/begin_kernels.h>");
      if (rest.consume_front("\"")) prescan.quoted_includes.insert(rest.split('"').first.str());
    }
  }
  return prescan;
}

CompilerHabits read_habits(llvm::StringRef log) {
  CompilerHabits habits{log.contains("clang version")};
  // The headings of the search list depend on the locale, but only its folders are indented.
  for (llvm::StringRef line : llvm::split(log, '\n'))
    if (line.consume_front(" ") && llvm::sys::fs::is_directory(line) &&
        !llvm::sys::fs::exists(line + "/stdarg.h") && !line.ends_with("/include-fixed"))
      habits.header_folders.push_back(line.str());
  return habits;
}

std::string precompiled_regions(const std::string& header) {
  return "the regions in '" + header +
         "' stay sequential, since it is precompiled; include their headers from the sources "
         "instead";
}

}  // namespace toroid
