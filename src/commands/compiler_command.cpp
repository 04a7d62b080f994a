#include "commands/compiler_command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>

#include <stdexcept>

namespace toroid {
namespace {

using Role = Argument::Role;

bool is_one_of(llvm::StringRef word, std::initializer_list<llvm::StringRef> words) {
  return llvm::is_contained(words, word);
}

bool takes_next_word(llvm::StringRef flag) {
  return is_one_of(flag, {"-o",        "-x",          "-I",
                          "-D",        "-U",          "-L",
                          "-l",        "-B",          "-T",
                          "-u",        "-z",          "-e",
                          "-MF",       "-MT",         "-MQ",
                          "-include",  "-imacros",    "-isystem",
                          "-iquote",   "-idirafter",  "-isysroot",
                          "-iprefix",  "--sysroot",   "--param",
                          "-Xlinker",  "-Xassembler", "-Xpreprocessor",
                          "-Xclang",   "-mllvm",      "-target",
                          "-dumpbase", "-dumpdir"});
}

Role role_of(llvm::StringRef flag) {
  if (flag.starts_with("-o")) return Role::Output;
  if (flag == "-c" || flag == "-S") return Role::Stop;
  if (flag.starts_with("-x")) return Role::Language;
  if (flag.starts_with("-M") || flag.starts_with("-Wp,-M")) return Role::Dependencies;
  const bool links = flag.starts_with("-l") || flag.starts_with("-L") || flag.starts_with("-Wl,") ||
                     flag.starts_with("-fuse-ld") || flag.starts_with("-static") ||
                     is_one_of(flag, {"-Xlinker", "-shared", "-rdynamic", "-pie", "-no-pie", "-T",
                                      "-u", "-z", "-e", "-s"});
  return links ? Role::Linking : Role::Flag;
}

std::string language_of(llvm::StringRef path, const std::string& forced, bool is_cxx) {
  if (path == "-") return "";
  if (forced != "none") return forced == "c" || forced == "c++" ? forced : "";
  const llvm::StringRef extension = llvm::sys::path::extension(path);
  if (extension == ".c") return is_cxx ? "c++" : "c";
  return is_one_of(extension, {".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}) ? "c++" : "";
}

}  // namespace

Words expand_response_files(const Words& words) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(expanded))
    throw std::runtime_error(llvm::toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

Words CompilerCommand::words_of(Role role) const {
  Words words;
  for (const Argument& argument : arguments)
    if (argument.role == role) llvm::append_range(words, argument.words);
  return words;
}

CompilerCommand parse_compiler_command(const Words& given, bool is_cxx) {
  const Words words = expand_response_files(given);
  CompilerCommand command;
  std::string forced = "none";
  for (std::size_t at = 0; at < words.size(); ++at) {
    llvm::StringRef word = words[at];
    if (word.consume_front("-ftoroid-")) {
      command.translator_options.push_back("--" + word.str());
    } else if (word == "-" || !word.starts_with("-")) {
      const std::string language = language_of(word, forced, is_cxx);
      command.arguments.push_back(
          {language.empty() ? Role::OtherInput : Role::Source, {word.str()}, language, forced});
    } else {
      Argument& argument = command.arguments.emplace_back(Argument{role_of(word), {word.str()}});
      if (takes_next_word(word) && at + 1 < words.size()) argument.words.push_back(words[++at]);
      if (argument.role == Role::Language)
        forced = argument.words.size() > 1 ? argument.words.back() : word.drop_front(2).str();
      command.makes_no_code =
          command.makes_no_code || is_one_of(word, {"-E", "-M", "-MM", "-fsyntax-only"});
    }
  }
  command.makes_no_code = command.makes_no_code || (command.words_of(Role::Source).empty() &&
                                                    command.words_of(Role::OtherInput).empty());
  return command;
}

bool fuses_multiply_adds(const Words& flags, bool is_clang) {
  const auto last = [&](llvm::StringRef prefix) {
    const auto found = llvm::find_if(
        llvm::reverse(flags), [&](llvm::StringRef flag) { return flag.starts_with(prefix); });
    return found == flags.rend() ? std::optional<llvm::StringRef>()
                                 : llvm::StringRef(*found).drop_front(prefix.size());
  };
  const std::optional<llvm::StringRef> contraction = last("-ffp-contract=");
  if (is_clang) return contraction != "off";
  const llvm::StringRef standard = last("-std=").value_or("gnu");
  const bool is_iso_c = !standard.starts_with("gnu") && !standard.contains("++");
  return is_one_of(last("-O").value_or("0"), {"2", "3", "s", "fast"}) &&
         (contraction ? contraction == "fast" : !is_iso_c);
}

}  // namespace toroid
