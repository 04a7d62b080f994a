// The translator: toroid IN -o OUT [options] [-- compiler flags]

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <span>

#include "commands/command_line.h"
#include "commands/installation.h"
#include "driver/input.h"
#include "driver/library.h"

namespace {

namespace cl = llvm::cl;
using Format = toroid::Diagnostics::Format;

constexpr const char* kOverview =
    "turns the loops between '#pragma scop' and '#pragma endscop' into an MPI program\n\n"
    "  toroid IN -o OUT [options] [-- compiler flags]\n\n"
    "  Give the flags that the file is compiled with, such as -I, -D and -std, after '--'.\n"
    "  toroid-cc and toroid-c++ translate, compile and link in one step.\n";

struct CommandLine {
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("IN")};
  cl::opt<std::string> output{
      "o", cl::value_desc("OUT"),
      cl::desc("Write the translated source to OUT; '-' is standard output")};
  cl::opt<std::string> database{"p", cl::value_desc("DIR"),
                                cl::desc("Take the compiler flags from DIR/compile_commands.json")};
  cl::opt<std::string> depfile{
      "depfile", cl::value_desc("FILE"),
      cl::desc("Write a Make rule that makes OUT depend on IN and its headers to FILE")};
  cl::opt<Format> format{
      "diagnostics", cl::value_desc("FORMAT"), cl::desc("The form of errors and warnings"),
      cl::values(clEnumValN(Format::Text, "text", "As Clang prints them; the default"),
                 clEnumValN(Format::Json, "json", "One JSON object on each line"))};
  std::string strategy_help = "Use only this strategy: " + toroid::strategy_names();
  cl::opt<std::string> strategy{"strategy", cl::value_desc("NAME"), cl::desc(strategy_help)};
  cl::opt<std::string> mapping{
      "mapping", cl::value_desc("MATRIX"),
      cl::desc("Use the modular mapping with this T, such as '[-1 -1 1; 1 0 0; 0 1 0]'")};
  cl::opt<bool> explain{
      "explain",
      cl::desc("Print each region's dependences, candidates, estimated costs and choice")};
  cl::opt<bool> automatic{"auto",
                          cl::desc("Also translate the loops without pragmas that are worth it")};
  cl::opt<bool> strict{"strict", cl::desc("Make a region that stays sequential an error")};
  cl::opt<bool> reassociate{"reassociate",
                            cl::desc("Allow floating-point sums to change their order")};
  cl::opt<bool> library{
      "library",
      cl::desc("Also make each function with a region a collective routine for MPI programs")};
  cl::opt<std::string> header{"header", cl::value_desc("FILE"),
                              cl::desc("With --library, write the routines' declarations to FILE")};
};

/// A regular file is written beside its old self and then renamed, so a failure leaves the old one
/// whole. That must not happen to a device, a pipe or a symbolic link.
void write_output(const std::string& path, const std::string& text) {
  const auto write = [&](llvm::raw_ostream& out) {
    (out << text).flush();
    auto* file = dynamic_cast<llvm::raw_fd_ostream*>(&out);
    const std::error_code error = file != nullptr ? file->error() : std::error_code();
    if (error) file->clear_error();
    return llvm::errorCodeToError(error);
  };
  const auto write_in_place = [&] {
    std::error_code error;
    llvm::raw_fd_ostream out(path, error);
    return error ? llvm::errorCodeToError(error) : write(out);
  };
  llvm::SmallString<128> target;
  if (path == "-" || llvm::sys::fs::real_path(path, target)) target = path;
  const bool is_special = llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path);
  if (llvm::Error error = is_special ? write_in_place() : llvm::writeToOutput(target, write))
    throw std::runtime_error("cannot write '" + path + "': " + llvm::toString(std::move(error)));
}

int translate(const CommandLine& command, const std::vector<std::string>& given_flags,
              const char* program) {
  toroid::Options options{.strategy = command.strategy,
                          .reassociate = command.reassociate,
                          .strict = command.strict,
                          .explain = command.explain,
                          .finds_loops = command.automatic,
                          .is_library = command.library};
  if (command.strategy.getNumOccurrences() > 0) toroid::check_strategy(options.strategy);
  if (command.mapping.getNumOccurrences() > 0)
    options.transform = toroid::parse_transform(command.mapping);
  if (!command.header.empty() && !options.is_library)
    throw std::runtime_error("--header needs --library");
  if (command.output.empty() && !options.explain)
    throw std::runtime_error("no output file; give one with -o");

  toroid::Diagnostics diagnostics(llvm::errs(), command.format);
  const std::optional<toroid::SourceFile> source = toroid::read_input(
      {command.input, command.database, given_flags, toroid::find_installation(program).include},
      options.finds_loops, diagnostics);
  if (!source) return 1;
  const std::string header_path =
      options.is_library ? toroid::header_path(command.header, command.output) : "";
  toroid::check_outputs(*source, {command.output, header_path, command.depfile});

  const auto [result, header] =
      options.is_library
          ? toroid::translate_library(*source, options, diagnostics)
          : toroid::TranslatedLibrary{toroid::translate_file(*source, options, diagnostics)};
  (command.output == "-" ? llvm::errs() : llvm::outs()) << result.explanation;
  if (diagnostics.has_errors()) return 1;
  if (command.output.empty()) return 0;
  if (!command.depfile.empty())
    write_output(command.depfile, toroid::dependency_rule(*source, command.output));
  if (!header_path.empty()) write_output(header_path, header);
  write_output(command.output, result.text);
  return 0;
}

}  // namespace

int main(int argc, const char** argv) {
  llvm::setBugReportMsg("toroid crashed. Please report it, with the input file.\n");
  const llvm::InitLLVM llvm_state(argc, argv);
  const std::span<const char*> words(argv, argc);
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  const std::vector<std::string> flags(dashes == words.end() ? dashes : dashes + 1, words.end());
  toroid::choose_colours(flags);

  const auto command = toroid::parse_command_line<CommandLine>(
      static_cast<int>(dashes - words.begin()), argv, kOverview);
  if (!command) return 1;
  try {
    return translate(*command, flags, argv[0]);
  } catch (const std::exception& problem) {
    llvm::WithColor::error(llvm::errs(), "toroid") << problem.what() << "\n";
    return 1;
  }
}
