// The translator: toroid IN -o OUT [options] [-- compiler flags]

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <span>

#include "commands/command_line.h"
#include "commands/installation.h"
#include "cost/machine_file.h"
#include "driver/input.h"
#include "driver/library.h"
#include "driver/steering_checks.h"
#include "plan/parse_grid.h"
#include "report/page.h"

namespace {

namespace cl = llvm::cl;
using Format = toroid::Diagnostics::Format;

constexpr const char* kOverview =
    "turns the loops between '#pragma scop' and '#pragma endscop' into an MPI program\n\n"
    "  toroid IN -o OUT [options] [-- compiler flags]\n\n"
    "  Give the flags that the file is compiled with, such as -I, -D and -std, after '--'.\n"
    "  toroid-cc and toroid-c++ translate, compile and link in one step.\n";

enum class WhatIf : std::uint8_t { No, Table, Json };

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
  cl::list<std::string> layouts{"layout", cl::value_desc("ARRAY:DIMENSIONS"),
                                cl::desc("Lay ARRAY out so; each dimension is block, cyclic, "
                                         "block-cyclic(SIZE), whole or replicated")};
  cl::opt<std::string> projection{
      "projection", cl::value_desc("X,Y,Z"),
      cl::desc("Make the systolic array by projecting along this direction")};
  cl::opt<std::string> fold{
      "fold", cl::value_desc("HOW"),
      cl::desc("Fold the systolic array by block, cyclic or block-cyclic(SIZE)")};
  cl::opt<WhatIf> what_if{"what-if", cl::ValueOptional,
                          cl::desc("Print each candidate's time, messages, bytes and memory"),
                          cl::values(clEnumValN(WhatIf::Table, "", ""),
                                     clEnumValN(WhatIf::Table, "table", "As a table; the default"),
                                     clEnumValN(WhatIf::Json, "json", "As JSON"))};
  cl::opt<std::string> report{"report", cl::value_desc("FILE"),
                              cl::desc("Write an HTML page that draws the candidates to FILE")};
  cl::list<std::string> sizes{"size", cl::CommaSeparated, cl::value_desc("NAME=NUMBER"),
                              cl::desc("The sizes for --what-if, --explain and --report")};
  cl::opt<int> ranks{"ranks", cl::value_desc("N"),
                     cl::desc("The ranks that reports assume; 4 by default")};
  cl::opt<int> threads{"threads", cl::value_desc("N"), cl::init(1),
                       cl::desc("The threads of each rank that reports assume; 1 by default")};
  cl::opt<std::string> grid{"grid", cl::value_desc("RxC"),
                            cl::desc("The grid that reports assume; by default the best")};
  cl::opt<std::string> machine{
      "machine", cl::value_desc("FILE"),
      cl::desc("The machine file for reports; by default $TOROID_MACHINE")};
  cl::opt<std::string> stats{
      "stats", cl::value_desc("FILE"),
      cl::desc("With --report, compare with the run that wrote this TOROID_STATS file")};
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

int count_in(const cl::opt<int>& option) {
  if (option < 1 || option > toroid::plan::kMaxRanks)
    throw std::runtime_error("--" + option.ArgStr.str() + " must be from 1 to " +
                             std::to_string(toroid::plan::kMaxRanks));
  return option;
}

bool is_given(const cl::Option& option) { return option.getNumOccurrences() > 0; }

toroid::Questions questions_of(const CommandLine& command) {
  toroid::Questions questions{.wants_what_if = command.what_if != WhatIf::No,
                              .wants_page = !command.report.empty()};
  for (const std::string& text : command.sizes) {
    const auto [name, value] = toroid::parse_size(text);
    questions.sizes[name] = value;
  }
  if (is_given(command.ranks)) questions.ranks = count_in(command.ranks);
  if (is_given(command.grid)) {
    questions.grid = toroid::plan::parse_grid(command.grid, "--grid", questions.ranks);
    questions.ranks = questions.grid->size();
  }
  const char* const variable = std::getenv(toroid::cost::kMachineVariable);
  questions.machine = toroid::cost::read_machine_file(
      is_given(command.machine) || variable == nullptr ? command.machine.getValue() : variable);
  questions.machine.threads = questions.machine.threads_alone = count_in(command.threads);
  if (is_given(command.stats)) {
    if (!questions.wants_page) throw std::runtime_error("--stats needs --report");
    questions.measured = toroid::read_stats_file(command.stats);
  }
  return questions;
}

toroid::Options options_of(const CommandLine& command) {
  toroid::Options options{.strategy = command.strategy,
                          .reassociate = command.reassociate,
                          .strict = command.strict,
                          .explain = command.explain,
                          .finds_loops = command.automatic,
                          .is_library = command.library,
                          .questions = questions_of(command),
                          .needs_code = !command.output.empty()};
  if (is_given(command.strategy)) toroid::check_strategy(options.strategy);
  if (is_given(command.mapping)) options.transform = toroid::parse_transform(command.mapping);
  for (const std::string& text : command.layouts)
    options.steering.layouts.push_back(toroid::parse_layout(text));
  if (is_given(command.projection))
    options.steering.projection = toroid::parse_projection(command.projection);
  if (is_given(command.fold)) options.steering.fold = toroid::parse_fold(command.fold);
  if (!command.header.empty() && !options.is_library)
    throw std::runtime_error("--header needs --library");
  if (command.output.empty() && !options.wants_reports())
    throw std::runtime_error("no output file; give one with -o");
  if (command.output == "-" && command.report == "-")
    throw std::runtime_error("two outputs go to standard output");
  return options;
}

void print_reports(const CommandLine& command, const std::vector<toroid::RegionReport>& reports) {
  llvm::raw_ostream& out =
      command.output == "-" || command.report == "-" ? llvm::errs() : llvm::outs();
  // JSON stays alone on its stream.
  for (const toroid::RegionReport& report : reports)
    (command.what_if == WhatIf::Json ? llvm::errs() : out)
        << report.explanation << (command.what_if == WhatIf::Table ? report.table : "");
  if (command.what_if == WhatIf::Json)
    out << llvm::formatv("{0:2}\n", llvm::json::Value(toroid::reports_json(reports)));
}

int translate(const CommandLine& command, const std::vector<std::string>& given_flags,
              const char* program) {
  const toroid::Options options = options_of(command);
  toroid::Diagnostics diagnostics(llvm::errs(), command.format);
  const std::optional<toroid::SourceFile> source = toroid::read_input(
      {command.input, command.database, given_flags, toroid::find_installation(program).include},
      options.finds_loops, diagnostics);
  if (!source) return 1;
  const std::string header_path =
      options.is_library ? toroid::header_path(command.header, command.output) : "";
  toroid::check_outputs(*source, {command.output, header_path, command.depfile, command.report});
  for (const std::string& kept : {command.stats.getValue(), command.machine.getValue()})
    if (llvm::sys::fs::equivalent(kept, command.report) ||
        llvm::sys::fs::equivalent(kept, command.output))
      throw std::runtime_error("an output would replace '" + kept + "'");
  toroid::check_layouts(*source, options, diagnostics);
  if (diagnostics.has_errors()) return 1;

  const auto [result, header] =
      options.is_library
          ? toroid::translate_library(*source, options, diagnostics)
          : toroid::TranslatedLibrary{toroid::translate_file(*source, options, diagnostics)};
  if (!diagnostics.has_errors() && options.wants_reports())
    toroid::check_sizes(options.questions, result.reports);
  print_reports(command, result.reports);
  if (diagnostics.has_errors()) return 1;
  if (!command.report.empty())
    write_output(command.report, toroid::report_page(*source, result.reports));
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
