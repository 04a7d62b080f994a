#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/CommandLine.h>

#include <memory>

namespace toroid {

/// Fills `Options`, a struct of llvm::cl options. Returns null after it has reported a mistake.
template <typename Options>
std::unique_ptr<Options> parse_command_line(int argc, const char* const* argv,
                                            const char* overview) {
  // The shared LLVM library registers thousands of options of its own.
  for (llvm::cl::Option* option :
       llvm::to_vector(llvm::make_second_range(llvm::cl::getRegisteredOptions())))
    if (option->ArgStr != "help" && option->ArgStr != "h" && option->ArgStr != "version")
      option->removeArgument();
  auto options = std::make_unique<Options>();
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "toroid " TOROID_VERSION "\n"; });
  if (!llvm::cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs())) return nullptr;
  return options;
}

}  // namespace toroid
