#include "driver/input.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <set>
#include <stdexcept>

#include "commands/compiler_command.h"
#include "frontend/recorded_flags.h"

namespace toroid {
namespace {

void check_readable(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (const std::error_code error = llvm::sys::fs::status(path, status))
    throw std::runtime_error("cannot read '" + path + "': " + error.message());
  if (llvm::sys::fs::is_directory(status))
    throw std::runtime_error("'" + path + "' is a directory");
}

std::string make_word(llvm::StringRef path) {
  std::string word;
  for (const char letter : path) {
    if (letter == ' ' || letter == '\t' || letter == '#') word += '\\';
    if (letter == '$') word += '$';
    word += letter;
  }
  return word;
}

}  // namespace

std::optional<SourceFile> read_input(const Input& input, bool finds_loops,
                                     Diagnostics& diagnostics) {
  std::string path = input.path;
  Words flags = expand_response_files(input.flags);
  if (path == "-") {
    const bool is_cxx = llvm::any_of(flags, [](llvm::StringRef flag) {
      return flag.starts_with("-std=") && flag.contains("++");
    });
    flags = Words{"-x", is_cxx ? "c++" : "c"} + flags;
  } else {
    check_readable(path);
  }
  if (!input.database.empty()) {
    // The recorded flags hold in the recorded directory.
    path = std::filesystem::absolute(path);
    flags = recorded_flags(input.database, path) + flags;
  }
  return read_source(path, flags + Words{"-idirafter", input.own_headers}, finds_loops,
                     diagnostics.sink());
}

void check_outputs(const SourceFile& source, const std::vector<std::string>& paths) {
  std::set<std::filesystem::path> written;
  for (const std::string& path : paths) {
    if (path.empty() || path == "-") continue;
    std::error_code ignored;
    if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path)) continue;
    if (!written.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored))
             .second)
      throw std::runtime_error("two outputs go to '" + path + "'");
    for (const Text& text : source.texts)
      if (llvm::sys::fs::equivalent(text.path, path))
        throw std::runtime_error("the output '" + path + "' is " +
                                 (&text == source.texts.data() ? "" : "a header of ") +
                                 "the input file");
  }
}

std::string dependency_rule(const SourceFile& source, const std::string& target) {
  std::string rule = make_word(target) + ":";
  std::string headers;
  std::set<std::string> known;
  for (const Text& text : source.texts) {
    if (!llvm::sys::fs::is_regular_file(text.path) || !known.insert(text.path).second) continue;
    rule += " \\\n  " + make_word(text.path);
    if (&text != source.texts.data()) headers += make_word(text.path) + ":\n";
  }
  return rule + "\n" + headers;
}

}  // namespace toroid
