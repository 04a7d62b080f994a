#include "frontend/frontend.h"

#include <clang/Driver/Options.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Option/ArgList.h>

#include <stdexcept>

#include "frontend/regions.h"

namespace toroid {
namespace {

using namespace frontend;

/// What one parse is asked for, and what it finds.
struct Parse {
  bool finds_loops = false;
  PragmaLog pragmas;
  const TextLog* texts = nullptr;
  SourceFile file;
};

class Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(Parse& parse) : parse_(&parse) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    finish_pragmas(context.getDiagnostics(), parse_->pragmas);
    if (context.getDiagnostics().hasErrorOccurred()) return;
    SourceFile& file = parse_->file;
    file.reassociates = context.getLangOpts().AllowFPReassoc != 0;
    for (const clang::SourceRange line : parse_->pragmas.lines)
      if (const auto span = parse_->texts->span(line.getBegin(), line.getEnd()))
        file.pragmas.push_back(*span);
    file.regions =
        read_regions(context, *parse_->texts, parse_->pragmas.marks, parse_->finds_loops);
  }

 private:
  Parse* parse_;
};

class Action : public clang::ASTFrontendAction {
 public:
  explicit Action(Parse& parse) : parse_(&parse) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*path*/) override {
    auto texts = std::make_unique<TextLog>(compiler.getSourceManager(), parse_->file.texts);
    parse_->texts = texts.get();
    compiler.getPreprocessor().addPPCallbacks(std::move(texts));
    watch_pragmas(compiler.getPreprocessor(), parse_->pragmas);
    return std::make_unique<Consumer>(*parse_);
  }

 private:
  Parse* parse_;
};

/// Drops inputs, outputs and the flags that only gcc knows. OpenMP stays off, so that the loops
/// under the user's own directives are read as plain loops.
std::vector<std::string> parsing_flags(const std::vector<std::string>& flags) {
  namespace options = clang::driver::options;
  std::vector<const char*> words;
  words.reserve(flags.size());
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList list = clang::driver::getDriverOptTable().ParseArgs(
      words, missing_index, missing_count, llvm::opt::Visibility(options::ClangOption));

  std::vector<std::string> kept;
  for (const llvm::opt::Arg* argument : list) {
    const llvm::opt::Option& option = argument->getOption();
    if (option.matches(options::OPT_fopenmp) || option.matches(options::OPT_fopenmp_EQ)) {
      kept.emplace_back("-D_OPENMP=201511");
      continue;
    }
    if (option.hasFlag(options::Unsupported) ||
        llvm::any_of(
            std::array{options::OPT_INPUT, options::OPT_UNKNOWN, options::OPT_o,
                       options::OPT_M_Group, options::OPT_Action_Group, options::OPT_flto_EQ,
                       options::OPT_save_temps_EQ, options::OPT_v, options::OPT_mtune_EQ},
            [&](options::ID dropped) { return option.matches(dropped); }))
      continue;
    llvm::opt::ArgStringList rendered;
    argument->render(list, rendered);
    kept.insert(kept.end(), rendered.begin(), rendered.end());
  }
  return kept;
}

}  // namespace

std::optional<SourceFile> read_source(const std::string& path,
                                      const std::vector<std::string>& flags, bool finds_loops) {
  // Warnings are the real compiler's job, also those that Clang makes errors and gcc does not.
  std::vector<std::string> command{TOROID_CLANG_PATH, "-fsyntax-only",
                                   "-resource-dir=" TOROID_CLANG_RESOURCE_DIR};
  llvm::append_range(command, parsing_flags(flags));
  command.insert(command.end(), {"-Wno-everything", "-Qunused-arguments", "--", path});

  Parse parse{finds_loops};
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  clang::tooling::ToolInvocation invocation(command, std::make_unique<Action>(parse), files.get());
  if (!invocation.run()) return {};
  return std::move(parse.file);
}

std::vector<std::string> recorded_flags(const std::string& directory, const std::string& path) {
  std::string problem;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      directory + "/compile_commands.json", problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database)
    throw std::runtime_error("cannot read '" + directory + "/compile_commands.json': " + problem);
  const auto commands = database->getCompileCommands(clang::tooling::getAbsolutePath(path));
  if (commands.empty())
    throw std::runtime_error("'" + directory + "/compile_commands.json' has no entry for '" + path +
                             "'");
  std::vector<std::string> flags(commands.front().CommandLine.begin() + 1,
                                 commands.front().CommandLine.end());
  flags.push_back("-working-directory=" + commands.front().Directory);
  return parsing_flags(flags);
}

}  // namespace toroid
