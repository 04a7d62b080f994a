// toroid-cc and toroid-c++: translate, compile with the system's compiler, and link the runtime.

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <list>

#include "commands/compiler_command.h"
#include "commands/installation.h"

namespace toroid {
namespace {

using Role = Argument::Role;

constexpr bool kIsCxx = TOROID_DRIVER_IS_CXX;
constexpr const char* kName = kIsCxx ? "toroid-c++" : "toroid-cc";
constexpr const char* kCompilerVariable = kIsCxx ? "TOROID_CXX" : "TOROID_CC";

/// A step failed, and has said why.
struct Failed {
  int status;
};

void run_step(const Words& command) {
  if (const int status = run_process(command); status != 0) throw Failed{status};
}

class Driver {
 public:
  Driver(const char* program, const Words& words)
      : installation_(find_installation(program)),
        command_(parse_compiler_command(words, kIsCxx)),
        compiler_{llvm::sys::Process::GetEnv(kCompilerVariable).value_or(kIsCxx ? "c++" : "cc")},
        flags_(command_.words_of(Role::Flag) + Words{"-isystem", installation_.include}) {}

  /// Each translated source is compiled by itself. One last command does all that is left.
  void run() {
    const bool links = command_.words_of(Role::Stop).empty() && !command_.makes_no_code;
    Words rest = compiler_ + Words{"-isystem", installation_.include};
    bool has_inputs_left = false;
    for (const Argument& argument : command_.arguments) {
      const bool is_input = argument.role == Role::Source || argument.role == Role::OtherInput;
      if (argument.role != Role::Source || command_.makes_no_code || !may_have_regions(argument)) {
        rest = rest + argument.words;
        has_inputs_left = has_inputs_left || is_input;
        continue;
      }
      const TemporaryFolder& folder = folders_.emplace_back();
      compile(argument, folder,
              links ? Words{"-c", "-o", folder / "translated.o"}
                    : command_.words_of(Role::Stop) + command_.words_of(Role::Output));
      if (links)
        rest = rest + Words{"-x", "none", folder / "translated.o", "-x", argument.forced_language};
    }
    // Even a program without regions needs the runtime, which makes it run once under mpirun.
    if (links)
      rest = rest + Words{"-x",
                          "none",
                          "-Wl,--push-state,--no-as-needed",
                          installation_.lib + "/libtoroid_runtime.so",
                          "-Wl,--pop-state",
                          "-Xlinker",
                          "-rpath",
                          "-Xlinker",
                          installation_.lib};
    if (links || has_inputs_left || command_.makes_no_code) run_step(rest);
  }

 private:
  /// Most files have no region, and the preprocessor can tell that sooner than the translator.
  bool may_have_regions(const Argument& source) {
    const std::string& path = source.words.front();
    if (!llvm::sys::fs::is_regular_file(path)) return false;
    const auto has_pragma = [](llvm::StringRef text) {
      return text.contains("pragma scop") || text.contains("pragma endscop") ||
             text.contains("pragma toroid");
    };
    if (std::ranges::count(command_.translator_options, "--auto") > 0 ||
        has_pragma(read_file(path)))
      return true;
    const TemporaryFolder folder;
    run_process(compiler_ + flags_ + Words{"-E", "-x", source.language, path},
                {.output = folder / "text", .error = folder / "errors"});
    return has_pragma(read_file(folder / "text"));
  }

  bool is_clang(const TemporaryFolder& folder) const {
    run_process(compiler_ + Words{"--version"}, {.output = folder / "version"});
    return read_file(folder / "version").find("clang") != std::string::npos;
  }

  void compile(const Argument& source, const TemporaryFolder& folder, const Words& goal) {
    const std::string& path = source.words.front();
    const Words language{"-x", source.language};
    // With the same name, the compiler gives its output the same name too.
    const std::string translated = folder / llvm::sys::path::filename(path).str();
    run_step(Words{installation_.bin + "/toroid", path, "-o", translated} +
             command_.translator_options + Words{"--"} + flags_ + language);

    // The dependency file must name the user's source, so it comes from that.
    if (const Words dependencies = command_.words_of(Role::Dependencies); !dependencies.empty())
      run_step(compiler_ + flags_ + dependencies + command_.words_of(Role::Output) + language +
               Words{"-c", "-fsyntax-only", "-w", path});

    const std::string home =
        llvm::sys::path::has_parent_path(path) ? llvm::sys::path::parent_path(path).str() : ".";
    Words own{"-iquote", home, "-fdebug-prefix-map=" + folder.path() + "=" + home};
    const bool uses_clang = is_clang(folder);
    if (fuses_multiply_adds(flags_, uses_clang)) own.emplace_back("-DTOROID_FUSE");
    // Clang's "fast" would ignore the pragma that keeps all copies of a statement alike.
    if (uses_clang && std::ranges::count(flags_, "-ffp-contract=fast") > 0 &&
        fuses_multiply_adds(flags_, true))
      own = own + Words{"-Xclang", "-ffp-contract=fast-honor-pragmas"};
    run_step(compiler_ + own + flags_ + goal + language + Words{translated});
  }

  Installation installation_;
  CompilerCommand command_;
  Words compiler_;
  Words flags_;
  std::list<TemporaryFolder> folders_;
};

void print_help() {
  llvm::outs() << "usage: " << kName << " [compiler arguments] [-ftoroid-OPTION]...\n\n"
               << "Translates each source with toroid, compiles it and links toroid's runtime.\n"
               << "-ftoroid-OPTION hands --OPTION to the translator; see 'toroid --help'.\n"
               << kCompilerVariable << " names the compiler, which is " << (kIsCxx ? "c++" : "cc")
               << " by default.\n";
}

}  // namespace
}  // namespace toroid

int main(int argc, char** argv) {
  try {
    const toroid::Words words(argv + 1, argv + argc);
    if (words == toroid::Words{"--help"})
      toroid::print_help();
    else
      toroid::Driver(argv[0], words).run();
    return 0;
  } catch (const toroid::Failed& failed) {
    return failed.status;
  } catch (const std::exception& problem) {
    llvm::WithColor::error(llvm::errs(), toroid::kName) << problem.what() << "\n";
    return 1;
  }
}
