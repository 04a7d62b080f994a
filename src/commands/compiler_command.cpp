#include "commands/compiler_command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <filesystem>
#include <stdexcept>

namespace toroid {
namespace {

using Role = Argument::Role;

/// `words` has a space between each two.
bool is_one_of(llvm::StringRef word, llvm::StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

bool takes_next_word(llvm::StringRef flag) {
  return is_one_of(flag,
                   "-o -x -A -B -D -I -L -T -U -e -l -u -z -MF -MJ -MQ -MT -Xassembler -Xclang "
                   "-Xlinker -Xpreprocessor -aux-info -cxx-isystem -dumpbase -dumpbase-ext "
                   "-dumpdir -idirafter -imacros -imultilib -include -include-pch -iprefix "
                   "-iquote -isysroot -isystem -ivfsoverlay -iwithprefix -iwithprefixbefore -mllvm "
                   "-resource-dir -rpath -specs -target -wrapper --config --include --param "
                   "--serialize-diagnostics --sysroot");
}

/// The short form of a long flag, such as --output=FILE.
Words short_form(llvm::StringRef word) {
  static constexpr std::pair<llvm::StringRef, const char*> kForms[] = {
      {"--output", "-o"},     {"--language", "-x"},    {"--compile", "-c"},    {"--assemble", "-S"},
      {"--preprocess", "-E"}, {"--static", "-static"}, {"--shared", "-shared"}};
  const auto [name, value] = word.split('=');
  for (const auto& [long_name, short_name] : kForms)
    if (name == long_name)
      return value.empty() ? Words{short_name} : Words{short_name, value.str()};
  return {word.str()};
}

Role role_of(llvm::StringRef flag) {
  if (flag.starts_with("-o")) return Role::Output;
  if (is_one_of(flag, "-c -S -E -M -MM -fsyntax-only")) return Role::Stop;
  if (flag.starts_with("-x")) return Role::Language;
  if (flag.starts_with("-M") || flag.starts_with("-Wp,-M") || flag.starts_with("-fdeps-"))
    return Role::Dependencies;
  if (flag.starts_with("-l")) return Role::OtherInput;
  const bool links =
      flag.starts_with("-L") || flag.starts_with("-Wl,") || flag.starts_with("-fuse-ld") ||
      flag.starts_with("-static") ||
      is_one_of(flag, "-Xlinker -shared -rdynamic -rpath -pie -no-pie -T -e -r -s -u -z");
  return links ? Role::Linking : Role::Flag;
}

/// The value of a flag of two letters, which may be joined to it.
std::string value_of(const Words& words) {
  return words.size() > 1 ? words.back() : words.front().substr(2);
}

std::string language_of(const std::string& path, bool is_cxx) {
  const std::string extension = std::filesystem::path(path).extension();
  if (extension == ".c") return is_cxx ? "c++" : "c";
  if (extension == ".h") return is_cxx ? "c++-header" : "c-header";
  if (extension == ".i") return "cpp-output";
  if (extension == ".ii") return "c++-cpp-output";
  if (is_one_of(extension, ".cc .cp .cxx .cpp .CPP .c++ .C")) return "c++";
  return is_one_of(extension, ".hh .hp .hxx .hpp .HPP .h++ .H .tcc") ? "c++-header" : "none";
}

Argument input(const std::string& path, const std::string& language) {
  const Role role = is_one_of(language, "c c++")                       ? Role::Source
                    : is_one_of(language, "c-header c++-header")       ? Role::Header
                    : is_one_of(language, "cpp-output c++-cpp-output") ? Role::Preprocessed
                                                                       : Role::OtherInput;
  return {role, {path}, language};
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

bool CompilerCommand::has(const std::string& flag) const {
  return llvm::any_of(arguments,
                      [&](const Argument& argument) { return argument.words.front() == flag; });
}

std::optional<std::string> CompilerCommand::output() const {
  for (const Argument& argument : llvm::reverse(arguments))
    if (argument.role == Role::Output) return value_of(argument.words);
  return {};
}

bool CompilerCommand::only_preprocesses() const { return has("-E") || has("-M") || has("-MM"); }

bool CompilerCommand::links() const {
  return !has(Role::Stop) && !has("-r") &&
         (has(Role::Source) || has(Role::Preprocessed) || has(Role::OtherInput));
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
      command.arguments.push_back(
          input(words[at], forced == "none" ? language_of(words[at], is_cxx) : forced));
    } else {
      Words flag = short_form(word);
      if (flag.size() == 1 && takes_next_word(flag.front())) {
        if (++at == words.size()) throw std::runtime_error("'" + word.str() + "' needs a value");
        flag.push_back(words[at]);
      }
      const Role role = role_of(flag.front());
      if (role == Role::Language) forced = value_of(flag);
      command.arguments.push_back({role, flag});
    }
  }
  return command;
}

Words dependency_flags(const CompilerCommand& command, const std::string& source) {
  Words flags = command.words_of(Role::Dependencies);
  if (!command.has("-MD") && !command.has("-MMD")) return flags;
  std::filesystem::path target =
      command.output().value_or(std::filesystem::path(source).filename().replace_extension(".o"));
  const auto has_prefix = [&](llvm::StringRef prefix) {
    return llvm::any_of(flags, [&](llvm::StringRef flag) { return flag.starts_with(prefix); });
  };
  if (!has_prefix("-MT") && !has_prefix("-MQ")) flags = flags + Words{"-MQ", target};
  if (!has_prefix("-MF")) flags = flags + Words{"-MF", target.replace_extension(".d")};
  return flags;
}

Words at_least_c99(const Words& flags) {
  for (llvm::StringRef flag : llvm::reverse(flags)) {
    if (flag != "-ansi" && !flag.consume_front("-std=")) continue;
    if (is_one_of(flag, "gnu89 gnu90")) return {"-std=gnu99", "-fgnu89-inline"};
    if (is_one_of(flag, "-ansi c89 c90 iso9899:1990 iso9899:199409"))
      return {"-std=c99", "-fgnu89-inline"};
    break;
  }
  return {};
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
  return is_one_of(last("-O").value_or("0"), "2 3 s fast") &&
         (contraction ? contraction == "fast" : !is_iso_c);
}

}  // namespace toroid
