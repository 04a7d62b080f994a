// toroid-cc and toroid-c++: translate, compile with the system's compiler, and link the runtime.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <map>

#include "commands/compiler_command.h"
#include "commands/installation.h"
#include "commands/message.h"
#include "commands/prescan.h"
#include "commands/relocation.h"

namespace toroid {
namespace {

using Role = Argument::Role;

constexpr bool kIsCxx = TOROID_DRIVER_IS_CXX;
constexpr const char* kName = kIsCxx ? "toroid-c++" : "toroid-cc";
constexpr const char* kCompilerVariable = kIsCxx ? "TOROID_CXX" : "TOROID_CC";
constexpr const char* kDefaultCompiler = kIsCxx ? "c++" : "cc";

/// A step failed, and has said why.
struct Failed {
  int status;
};

void run_step(const Words& command, const Streams& streams = {}) {
  if (const int status = run_process(command, streams); status != 0) throw Failed{status};
}

struct Compiler {
  Words command;
  /// Such as ccache. It runs only the command that makes code.
  Words launcher;
};

/// The variable may hold several words, such as "ccache gcc".
Words compiler_from_environment() {
  const std::string text = llvm::sys::Process::GetEnv(kCompilerVariable).value_or("");
  if (llvm::sys::fs::can_execute(text)) return {text};
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return words.empty() ? Words{kDefaultCompiler} : Words(words.begin(), words.end());
}

/// Removes `[LAUNCHER...] --wrap COMPILER...` from `words`, if it is there.
Compiler take_compiler(Words& words) {
  const auto wrap = std::ranges::find(words, "--wrap");
  // The linker has an option of this name too.
  if (wrap == words.end() || (wrap != words.begin() && wrap[-1] == "-Xlinker"))
    return {compiler_from_environment()};
  const auto rest = std::find_if(wrap + 1, words.end(), [](const std::string& word) {
    return word.starts_with('-') || word.starts_with('@');
  });
  if (rest == wrap + 1) throw std::runtime_error("--wrap needs a compiler");
  const auto launcher = std::find_if_not(
      words.begin(), wrap, [](const std::string& word) { return word.starts_with("-ftoroid-"); });
  Compiler compiler{{wrap + 1, rest}, {launcher, wrap}};
  words.erase(launcher, rest);
  return compiler;
}

/// The compiler underneath may lead back here, through a link or a wrapper such as mpicc.
void limit_recursion() {
  constexpr const char* kDepth = "TOROID_DRIVER_DEPTH";
  int depth = 0;
  llvm::to_integer(llvm::sys::Process::GetEnv(kDepth).value_or("0"), depth);
  if (depth >= 3)
    throw std::runtime_error(std::string("the compiler underneath calls ") + kName +
                             " again; name a real compiler in " + kCompilerVariable);
  setenv(kDepth, std::to_string(depth + 1).c_str(), 1);
}

/// The text of each input that can be read only once, by its name.
std::map<std::string, std::string> read_pipes(const CompilerCommand& command) {
  std::map<std::string, std::string> texts;
  if (command.only_preprocesses()) return texts;
  for (const std::string& path : command.words_of(Role::Source))
    if (path == "-" || llvm::sys::fs::get_file_type(path) == llvm::sys::fs::file_type::fifo_file)
      texts.emplace(path, read_file(path));
  return texts;
}

class Driver {
 public:
  Driver(Installation installation, Compiler compiler, CompilerCommand command)
      : installation_(std::move(installation)),
        compiler_(std::move(compiler)),
        command_(std::move(command)),
        pipes_(read_pipes(command_)),
        flags_(command_.words_of(Role::Flag) + Words{"-isystem", installation_.include}) {}

  /// Runs the user's own command, with translations in place of the sources that have regions.
  void run() {
    const Words runtime = command_.links() ? runtime_flags() : Words{};
    std::vector<Argument> arguments = command_.arguments;
    if (!command_.only_preprocesses())
      for (Argument& argument : arguments) {
        if (argument.role == Role::Source) argument.words = {prepare(argument)};
        if (argument.role == Role::Header || argument.role == Role::Preprocessed)
          warn_of_regions(argument);
      }

    Words words;
    // A dependency file must name the user's files, so the one from the prescan then stays.
    for (const Argument& argument : arguments)
      if (argument.role != Role::Dependencies || !has_replaced_source_)
        llvm::append_range(words, argument.words);
    if (command_.has(Role::Source) || command_.has(Role::Header) || command_.only_preprocesses())
      words = words + Words{"-isystem", installation_.include};
    if (has_kernels_) words = words + standard_flags() + contraction_flags();
    run_step(compiler_.launcher + compiler_.command + fit(words + relocation_flags_ + runtime),
             {.input = standard_input_});
    // Build systems recognise the compiler by the first lines.
    if (command_.has("--version")) llvm::outs() << kName << " " TOROID_VERSION "\n";
  }

 private:
  /// Even a program without regions needs the runtime, which makes it run once under mpirun.
  [[nodiscard]] Words runtime_flags() const {
    if (command_.has("-static") || command_.has("-static-pie"))
      throw std::runtime_error("cannot link with -static: toroid's runtime is a shared library");
    const Words library{"-x", "none", "-Wl,--push-state,--no-as-needed,-Bdynamic",
                        installation_.lib + "/libtoroid_runtime.so", "-Wl,--pop-state"};
    return installation_.lib == "/usr/lib"
               ? library
               : library + Words{"-Xlinker", "-rpath", "-Xlinker", installation_.lib};
  }

  /// Returns the file to compile for a source.
  std::string prepare(const Argument& source) {
    const std::string& given = source.words.front();
    const bool is_piped = pipes_.contains(given);
    if (!is_piped && !llvm::sys::fs::is_regular_file(given)) return given;
    // The compiler would not notice, since it reads the translation.
    if (llvm::sys::fs::equivalent(given, command_.output().value_or("")))
      throw std::runtime_error("the output '" + given + "' is the input file");
    const std::string path = is_piped ? "-" : given;
    const std::string original = is_piped ? scratch() : given;
    if (is_piped) create_file(original, pipes_.at(given));

    const Prescan found =
        prescan(path, source.language, original, dependency_flags(command_, given));
    has_kernels_ |= found.is_translated;
    if (found.has_pragmas || (has_option("--auto") && !found.is_translated)) {
      const Relocation moved = relocate(path, found.quoted_includes, flags_, scratch());
      if (translate(path, source.language, original, found, moved.path) &&
          read_file(moved.path) != read_file(original)) {
        has_kernels_ = has_replaced_source_ = true;
        relocation_flags_ = relocation_flags_ + moved.flags;
        return moved.path;
      }
      if (found.has_pragmas)
        leave_sequential("the regions in '" + given +
                         "' stay sequential, since an #if hides them from Clang");
    } else {
      check_translator_options(installation_, command_.translator_options);
    }
    if (given == "-") standard_input_ = original;
    return is_piped && given != "-" ? original : given;
  }

  /// Also writes the dependency file. `original` has the text of `path`, which may be "-".
  Prescan prescan(const std::string& path, const std::string& language, const std::string& original,
                  const Words& dependencies) {
    const Streams streams{original, scratch(), scratch()};
    const int status = run_process(
        compiler_.command +
            fit(flags_ + Words{"-E", "-dI", "-w"} + dependencies + Words{"-x", language, path}),
        streams);
    Prescan found = read_prescan(read_file(*streams.output));
    // After a failure the compiler proper will say why, unless that would skip a translation.
    if (status != 0 && (found.has_pragmas || read_prescan(read_file(original)).has_pragmas))
      run_step(compiler_.command + fit(flags_ + dependencies + Words{"-E", "-x", language, path}),
               {.input = original, .output = scratch()});
    return found;
  }

  /// Returns false if --auto has met a file without regions that only the real compiler can parse.
  bool translate(const std::string& path, const std::string& language, const std::string& original,
                 const Prescan& found, const std::string& output) {
    Words flags = flags_ + standard_flags() + Words{"-x", language};
    for (const std::string& folder : habits().header_folders)
      llvm::append_range(flags, Words{"-idirafter", folder});
    const Words translator = Words{installation_.bin + "/toroid"} + command_.translator_options;
    const Words command = translator + Words{path, "-o", output, "--"} + fit(flags);
    if (found.has_pragmas || has_option("--strict")) {
      run_step(command, {.input = original});
      return true;
    }
    const Streams streams{.input = original, .error = scratch()};
    if (run_process(command, streams) == 0) {
      llvm::errs() << read_file(*streams.error);
      return true;
    }
    // An empty input fails only if the options are at fault.
    run_step(translator + Words{"-", "-o", output}, {.input = "/dev/null"});
    leave_sequential("Clang cannot parse '" + path + "', so its loops stay sequential");
    return false;
  }

  void warn_of_regions(const Argument& input) {
    const std::string& path = input.words.front();
    if (!llvm::sys::fs::is_regular_file(path)) return;
    const bool is_header = input.role == Role::Header;
    if (!(is_header ? prescan(path, input.language, path, {}) : read_prescan(read_file(path)))
             .has_pragmas)
      return;
    leave_sequential(
        is_header ? precompiled_regions(path)
                  : "the regions in '" + path +
                        "' stay sequential, since it is preprocessed; compile its source instead");
  }

  void leave_sequential(const std::string& message) const {
    if (has_option("--strict")) throw std::runtime_error(message);
    llvm::WithColor::warning(llvm::errs(), kName) << message << "\n";
  }

  const CompilerHabits& habits() {
    if (!habits_) {
      // Clang reads CPATH itself.
      const Streams streams{"", scratch(), scratch()};
      run_process(
          Words{"env", "-u", "CPATH"} + compiler_.command + Words{"-E", "-v", "-x", "c", "-"},
          streams);
      habits_ = read_habits(read_file(*streams.error));
    }
    return *habits_;
  }

  [[nodiscard]] Words standard_flags() const {
    const bool has_cxx = llvm::any_of(
        command_.arguments, [](const Argument& argument) { return argument.language == "c++"; });
    return has_cxx ? Words{} : at_least_c99(flags_);
  }

  Words contraction_flags() {
    const bool is_clang = habits().is_clang;
    const Words flags = compiler_.command + flags_;
    if (!fuses_multiply_adds(flags, is_clang)) return {};
    // Clang's "fast" would ignore the pragma that keeps all copies of a statement alike.
    if (is_clang && llvm::is_contained(flags, "-ffp-contract=fast"))
      return {"-DTOROID_FUSE", "-Xclang", "-ffp-contract=fast-honor-pragmas"};
    return {"-DTOROID_FUSE"};
  }

  /// The words, or a response file with them if a command line cannot hold them.
  Words fit(const Words& words) {
    if (llvm::sys::commandLineFitsWithinSystemLimits(
            kName, std::vector<llvm::StringRef>(words.begin(), words.end())))
      return words;
    std::string text;
    llvm::raw_string_ostream out(text);
    for (const std::string& word : words) {
      llvm::sys::printArg(out, word, /*Quote=*/true);
      out << "\n";
    }
    const std::string path = scratch();
    create_file(path, text);
    return {"@" + path};
  }

  [[nodiscard]] bool has_option(const char* option) const {
    return llvm::is_contained(command_.translator_options, option);
  }

  /// A new name for a temporary file or folder.
  std::string scratch() { return folder_ / std::to_string(++scratch_names_); }

  Installation installation_;
  Compiler compiler_;
  CompilerCommand command_;
  std::map<std::string, std::string> pipes_;
  Words flags_;
  DeferredInterrupts interrupts_;
  TemporaryFolder folder_;
  int scratch_names_ = 0;
  std::optional<CompilerHabits> habits_;

  bool has_kernels_ = false;
  bool has_replaced_source_ = false;
  Words relocation_flags_;
  std::optional<std::string> standard_input_;
};

void print_help() {
  llvm::outs()
      << "usage: " << kName << " [-ftoroid-OPTION]... ARGUMENTS\n"
      << "       " << kName << " [-ftoroid-OPTION]... [LAUNCHER] --wrap COMPILER FLAG ARGUMENTS\n\n"
      << "Takes a compiler's arguments. Translates each source that has a region, compiles\n"
      << "it, and links toroid's runtime.\n\n"
      << "-ftoroid-OPTION hands --OPTION to the translator; see 'toroid --help'.\n"
      << kCompilerVariable << " names the compiler, which is " << kDefaultCompiler
      << " by default. So does --wrap, for build\n"
      << "systems that put a launcher before the compiler's command.\n";
}

}  // namespace
}  // namespace toroid

int main(int argc, char** argv) {
  using namespace toroid;
  try {
    Words words(argv + 1, argv + argc);
    if (words == Words{"--help"}) {
      print_help();
      return 0;
    }
    choose_colours(words);
    limit_recursion();
    Compiler compiler = take_compiler(words);
    Driver(find_installation(argv[0]), std::move(compiler), parse_compiler_command(words, kIsCxx))
        .run();
    return 0;
  } catch (const Failed& failed) {
    return failed.status;
  } catch (const std::exception& problem) {
    llvm::WithColor::error(llvm::errs(), kName) << problem.what() << "\n";
    return 1;
  }
}
